// Running the user's rules, and the built-in passes.
import { describeValue } from "../describe.js";
import { BOOLEAN, check, FUNCTION, refuse } from "../option_rules.js";
import { checkFunction, checkSynchronous, NAMES } from "./arguments.js";
import { Builder } from "./builder.js";
import type { Link } from "./link.js";
import type { Rule, RuleFunction } from "./types.js";

export function rewrite(link: Link, rules: readonly Rule[]): number {
  const builder = new Builder(link);
  const forCore = (rule: Rule) => {
    const given = typeof rule === "function" ? { apply: rule } : rule;
    if (Object(given) !== given) refuse(`A rule is a function, not ${describeValue(rule)}.`);
    const { apply, fuses = false } = check<Exclude<Rule, RuleFunction>>("a rule", given, {
      apply: FUNCTION,
      fuses: BOOLEAN,
    });
    checkFunction(apply, "A rule's apply");
    const run = (op: number) => link.idsOf(checkSynchronous(apply(link.operator(op), builder)) || null);
    return { apply: link.workbench.guard("The rule", run), fuses };
  };
  return link.call("rewrite", { rules: rules.map(forCore) });
}

export function optimize(link: Link, options: unknown): number {
  const { only, skip = [] } = check<{ only?: string[]; skip?: string[] }>("optimize", options, {
    only: NAMES,
    skip: NAMES,
  });
  const passes = link.workbench.call("passes", {});
  const known = passes.flatMap(({ name, rules }) => [name, ...rules]);
  const unknown = [...(only ?? []), ...skip].find((name) => !known.includes(name));
  if (unknown !== undefined)
    refuse(
      `There is no pass or rule "${unknown}". The passes are ${passes.map(({ name }) => name).join(", ")}.`,
    );
  const notChosen = passes.flatMap(({ name, rules }) => {
    if (!only || only.includes(name)) return [];
    const others = rules.filter((rule) => !only.includes(rule));
    return others.length < rules.length ? others : [name];
  });
  return link.call("optimize", { skip: [...skip, ...notChosen] });
}
