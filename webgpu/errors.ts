// This chunk imports no other file of the package, whose names a bundler changes. Yet there must be only one
// class of errors, so it is handed that.
import type { FirecrestError as Original } from "../js/errors.js";

export type FirecrestError = Original;
export let FirecrestError: typeof Original;

export function useErrorClass(original: typeof Original): void {
  FirecrestError = original;
}
