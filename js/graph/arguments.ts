// Checks of what plain JavaScript may pass. The core trusts the forms that get through.
import { classOf, describeList, describeValue } from "../describe.js";
import { isDType } from "../dtypes.js";
import { BOOLEAN, check, isListOf, type Rule, refuse } from "../option_rules.js";
import type { ReplaceOptions, ValueType } from "./types.js";

export const isName = (value: unknown): value is string => typeof value === "string" && value !== "";
export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

export const STRING: Rule = ["a string", (value) => typeof value === "string"];
export const NAMES: Rule = ["an array of names", (value) => isListOf(value, isName)];

export function checkName(name: unknown): string {
  if (!isName(name)) refuse(`A name is a string that is not empty, and ${describeValue(name)} is none.`);
  return name;
}

export function checkFunction(value: unknown, role: string): void {
  if (typeof value !== "function") refuse(`${role} is ${describeValue(value)}, not a function.`);
}

/** What a function of the user's has returned to a call that cannot wait. */
export function checkSynchronous<Result>(result: Result): Result {
  if (classOf(result) !== "Promise") return result;
  // Its later steps will fail, and this error tells why.
  (result as Promise<unknown>).catch(() => {});
  return refuse("It returned a promise, but it must be synchronous.");
}

export function checkType(type: unknown): ValueType {
  const { dtype, shape, sequence, optional } = Object(type);
  if (!isDType(dtype))
    refuse(
      `A type is such as { dtype: "float32", shape: ["batch", 3] }, and has no dtype ${describeValue(dtype)}.`,
    );
  if (shape !== null && !isListOf(shape, (size) => isCount(size) || isName(size)))
    refuse(`A shape is null or an array of whole numbers and names, not ${describeList(shape)}.`);
  return { dtype, shape, sequence, optional };
}

export function checkReplacing(call: string, options: unknown): { anyType: boolean } {
  return { anyType: check<ReplaceOptions>(call, options, { anyType: BOOLEAN }).anyType ?? false };
}
