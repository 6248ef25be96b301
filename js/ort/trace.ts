// Marks for the browser's performance panel, made while `env.trace` is set.
import { env } from "./env.js";

const isTracing = () => env.trace ?? env.wasm.trace;

/** Marks a moment. */
export function TRACE(deviceType: string, label: string): void {
  if (isTracing()) console.timeStamp(`${deviceType}::ORT::${label}`);
}

function markCaller(edge: string, extraMessage: string | undefined): void {
  if (!isTracing()) return;
  // V8 writes "at name (place)" under a heading, and other engines "name@place".
  const frames = new Error().stack?.split("\n").filter((line) => /^\s+at |@/.test(line));
  const caller = frames?.[2]?.match(/^(?:\s+at )?([^ @]*)/)?.[1];
  TRACE("CPU", [`FUNC_${edge}`, caller, extraMessage].filter(Boolean).join("::"));
}

/** Marks the start of the calling function. */
export function TRACE_FUNC_BEGIN(extraMessage?: string): void {
  markCaller("BEGIN", extraMessage);
}

/** Marks the end of the calling function. */
export function TRACE_FUNC_END(extraMessage?: string): void {
  markCaller("END", extraMessage);
}

/** Starts a console timer. */
export function TRACE_EVENT_BEGIN(name?: string): void {
  if (isTracing()) console.time(`ORT::${name}`);
}

/** Ends a console timer, and prints its time. */
export function TRACE_EVENT_END(name?: string): void {
  if (isTracing()) console.timeEnd(`ORT::${name}`);
}
