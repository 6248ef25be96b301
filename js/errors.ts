/** The stable causes of failure. docs/limits.md explains each. */
export type ErrorCode =
  | "ABORTED"
  | "CRASHED"
  | "DEVICE_LOST"
  | "DISPOSED"
  | "EXTERNAL_DATA"
  | "INTERNAL"
  | "INVALID_ARGUMENT"
  | "INVALID_EDIT"
  | "INVALID_INPUT"
  | "INVALID_MODEL"
  | "OUT_OF_MEMORY"
  | "READ_FAILED"
  | "RUN_FAILED"
  | "UNAVAILABLE"
  | "UNSUPPORTED_MODEL";

/** Every error that firecrest throws. Branch on `code`; the message is for people and may change. */
export class FirecrestError extends Error {
  override readonly name = "FirecrestError";
  readonly code: ErrorCode;
  /** What led to it, such as the reason of an abort. */
  declare cause?: unknown;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
