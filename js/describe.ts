// Values as they appear in error messages.
import type { Signature } from "./public_types.js";

/** The built-in class of an object, such as "Float32Array". Unlike `instanceof`, it works across frames. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** A primitive as it is written, and an object by its class. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (Object(value) !== value) return String(value);
  const name = classOf(value);
  return `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;
}

/** Likewise, but an array by its items. */
export function describeList(value: unknown): string {
  return Array.isArray(value) ? `[${value.map(describeValue).join(", ")}]` : describeValue(value);
}

export function describeShape(shape: readonly unknown[]): string {
  return `[${shape.map(String).join(", ")}]`;
}

/** Such as "float32 [batch, 3]". */
export function describeType({ dtype, shape, keys, sequence, optional }: Signature): string {
  const container = `${optional ? "optional " : ""}${sequence ? "sequence of " : ""}`;
  if (keys) return `${container}map from ${keys} to ${dtype}`;
  return `${container}${dtype} ${shape ? describeShape(shape) : "of any shape"}`;
}

export function describeSignatures(signatures: readonly Signature[]): string {
  return signatures.map((each) => `"${each.name}" (${describeType(each)})`).join(", ") || "none";
}

/** The message of a foreign error. Node's `fetch` keeps the informative part in `cause`. */
export function describeCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? `${error.message} (${error.cause.message})` : error.message;
}
