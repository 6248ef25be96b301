// WGSL functions that any shader may call. It gets only those that it names.
import { FLOAT_FUNCTIONS } from "./floats.js";
import { INTEGER_FUNCTIONS } from "./integers.js";
import { NARROW_FLOAT_FUNCTIONS } from "./narrow_floats.js";

const FUNCTIONS = new Map(
  [...FLOAT_FUNCTIONS, ...INTEGER_FUNCTIONS, ...NARROW_FLOAT_FUNCTIONS].map((source) => [
    source.slice("fn ".length, source.indexOf("(")),
    source,
  ]),
);

const CALLS = /\b(?:float|int|from|to)_\w+(?=\()/g;

export function withLibrary(code: string): string {
  const names = new Set(code.match(CALLS));
  let whole = code;
  for (const name of names) {
    const source = FUNCTIONS.get(name) ?? "";
    whole += `\n${source}`;
    for (const called of source.match(CALLS) ?? []) names.add(called);
  }
  return whole;
}
