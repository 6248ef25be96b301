// Calls between a worker and the thread that started it.
import { classOf, describeCause } from "../describe.js";
import { type ErrorCode, FirecrestError } from "../errors.js";
import type { Port } from "./spawn.js";

type Methods<T> = Record<keyof T, (...parameters: never[]) => unknown>;

/** A call without an `id` gets no answer. */
type Message =
  | { id?: number; method: string; parameters: unknown[] }
  | { id: number; result: unknown }
  | { id: number; code: ErrorCode; message: string };

/** Every typed array in a call or a result is moved to the other side, so each must be the sender's alone. */
export class Channel<Own extends Methods<Own>, Remote extends Methods<Remote>> {
  /** What the other side may call. */
  methods: Partial<Own> = {};
  readonly #port: Port;
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  #lastId = 0;
  #closure: FirecrestError | undefined;

  constructor(port: Port) {
    this.#port = port;
    port.onmessage = ({ data }) => this.#receive(data);
  }

  call<Name extends keyof Remote & string>(
    method: Name,
    ...parameters: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#closure) throw this.#closure;
      const id = ++this.#lastId;
      this.#send({ id, method, parameters });
      this.#waiting.set(id, { resolve, reject });
    });
  }

  notify<Name extends keyof Remote & string>(method: Name, ...parameters: Parameters<Remote[Name]>): void {
    this.#send({ method, parameters });
  }

  /** Rejects the calls that wait, and all later ones. */
  close(reason: FirecrestError): void {
    this.#closure ??= reason;
    this.#port.onmessage = null;
    for (const { reject } of this.#waiting.values()) reject(this.#closure);
    this.#waiting.clear();
  }

  #send(message: Message): void {
    if (!this.#closure) this.#port.postMessage(message, [...buffersIn(message, new Set())]);
  }

  async #receive(message: Message): Promise<void> {
    const { id = 0 } = message;
    if ("method" in message) {
      try {
        const result = await this.methods[message.method as keyof Own]?.(...(message.parameters as never[]));
        if (id) this.#send({ id, result });
      } catch (error) {
        const isOurs = error instanceof FirecrestError;
        const code = isOurs ? error.code : "INTERNAL";
        if (id) this.#send({ id, code, message: isOurs ? error.message : describeCause(error) });
      }
      return;
    }
    const caller = this.#waiting.get(id);
    this.#waiting.delete(id);
    if ("code" in message) caller?.reject(new FirecrestError(message.code, message.message));
    else caller?.resolve(message.result as never);
  }
}

function buffersIn(value: unknown, found: Set<ArrayBuffer>): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) found.add(value.buffer as ArrayBuffer);
  else if (Array.isArray(value) || classOf(value) === "Object")
    for (const part of Object.values(value as object)) if (typeof part === "object") buffersIn(part, found);
  return found;
}
