import { _shared } from "../main.js";
import { check } from "../option_rules.js";
import type { DefinedOperator } from "./custom_operator.js";
import { Link } from "./link.js";
import type { CreateOptions } from "./types.js";
import { Workbench } from "./workbench.js";

/** Starts the runtime, and gives a function that makes empty graphs in it. */
export async function linkMaker(call: string, options: unknown): Promise<() => Link> {
  const { operators, runtimeFolder, signal } = _shared.LOAD_RULES;
  const checked = check<CreateOptions>(call, options, { operators, runtimeFolder, signal });
  const workbench = await Workbench.shared(checked);
  return () =>
    new Link(workbench, workbench.call("create", {}), (checked.operators ?? []) as DefinedOperator[]);
}
