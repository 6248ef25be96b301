// Checks an object of options, which plain JavaScript can fill with anything, against a table of rules.
import { classOf, describeList, describeValue } from "./describe.js";
import { FirecrestError } from "./errors.js";

export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

export const BOOLEAN: Rule = ["true or false", (value) => typeof value === "boolean"];
export const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];

export function refuse(message: string, cause?: unknown): never {
  throw new FirecrestError("INVALID_ARGUMENT", message, cause ? { cause } : undefined);
}

/** A hole in the array counts as `undefined`. */
export function isListOf(value: unknown, accepts: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && Array.from(value).every(accepts);
}

export function isRecordOf(value: unknown, accepts: (item: unknown) => boolean): boolean {
  return classOf(value) === "Object" && Object.values(value as object).every(accepts);
}

export function oneOf(...choices: unknown[]): Rule {
  return [`one of ${choices.map(describeValue).join(", ")}`, (value) => choices.includes(value)];
}

/** Returns a copy, so that later changes to the caller's object have no effect. */
export function check<Options>(call: string, options: unknown, rules: Record<keyof Options, Rule>): Options {
  if (classOf(options) !== "Object")
    refuse(`The options of ${call} are ${describeValue(options)}, not an object.`);
  const entries = Object.entries(options as object).map(([name, value]) => {
    if (!Object.hasOwn(rules, name))
      refuse(`${call} has no option "${name}"; it has ${Object.keys(rules).join(", ")}.`);
    const [expected, accepts] = rules[name as keyof Options];
    if (value !== undefined && !accepts(value))
      refuse(`The option ${name} is ${describeList(value)}; it must be ${expected}.`);
    return [name, Array.isArray(value) ? [...value] : value];
  });
  return Object.fromEntries(entries);
}
