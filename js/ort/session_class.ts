import { classOf, describeValue } from "../describe.js";
import type { InferenceSessionHandler, SessionHandler } from "./backend.js";
import { chooseBackend } from "./backend_choice.js";
import type { InferenceSession } from "./inference_session.js";
import { OrtTensor } from "./tensor_class.js";
import { TRACE_EVENT_BEGIN, TRACE_EVENT_END } from "./trace.js";
import { isTensorLike } from "./transfer.js";

/** Sorts out the overloads of `create` and `run`, and leaves the work to a backend's handler. */
export class OrtSession implements InferenceSession {
  private constructor(private readonly handler: InferenceSessionHandler) {}

  static async create(model: unknown, ...rest: unknown[]): Promise<OrtSession> {
    const isBuffer = classOf(model).endsWith("ArrayBuffer");
    if (!isBuffer && typeof model !== "string" && classOf(model) !== "Uint8Array")
      throw new TypeError(
        `A model is a URL, a path, a Uint8Array or an ArrayBuffer, not ${describeValue(model)}.`,
      );
    const hasRange = isBuffer && typeof rest[0] === "number";
    const source = isBuffer
      ? bytesIn(model as ArrayBuffer, hasRange ? rest : [])
      : (model as string | Uint8Array);
    const options = optionsIn<InferenceSession.SessionOptions>(rest[hasRange ? 2 : 0], "create");

    return traced("InferenceSession.create", async () => {
      const backend = await chooseBackend(options);
      return new OrtSession(await backend.createInferenceSessionHandler(source, options));
    });
  }

  get inputNames(): readonly string[] {
    return this.handler.inputNames;
  }

  get outputNames(): readonly string[] {
    return this.handler.outputNames;
  }

  get inputMetadata(): readonly InferenceSession.ValueMetadata[] {
    return this.handler.inputMetadata;
  }

  get outputMetadata(): readonly InferenceSession.ValueMetadata[] {
    return this.handler.outputMetadata;
  }

  async run(feeds: unknown, second?: unknown, third?: unknown): Promise<InferenceSession.ReturnType> {
    if (!isRecord(feeds))
      throw new TypeError(`The feeds of run are an object of tensors by name, not ${describeValue(feeds)}.`);
    const named = fetchesIn(second, this.outputNames);
    const options = optionsIn<InferenceSession.RunOptions>(named ? third : (second ?? third), "run");
    if (options.activeLoraAdapters?.length) throw new Error("firecrest cannot apply activeLoraAdapters.");
    const fetches = named ?? Object.fromEntries(this.outputNames.map((name) => [name, null]));

    const results = await traced("InferenceSession.run", () =>
      this.handler.run(feeds as SessionHandler.FeedsType, fetches, options),
    );
    // A registered backend may give any objects with a tensor's members.
    const entries = Object.entries(results).map(([name, result]) => {
      const isReady = result === fetches[name] || (result as object) instanceof OrtTensor;
      return [name, isReady ? result : new OrtTensor(result.type, result.data, result.dims)];
    });
    return Object.fromEntries(entries);
  }

  startProfiling(): void {
    this.handler.startProfiling();
  }

  endProfiling(): void {
    this.handler.endProfiling();
  }

  async release(): Promise<void> {
    await this.handler.dispose();
  }
}

async function traced<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  TRACE_EVENT_BEGIN(name);
  try {
    return await work();
  } finally {
    TRACE_EVENT_END(name);
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isTensorLike(value);
}

function optionsIn<Options>(given: unknown, call: string): Options {
  if (given === undefined || isRecord(given)) return (given ?? {}) as Options;
  throw new TypeError(`The options of ${call} are ${describeValue(given)}, not an object.`);
}

function bytesIn(buffer: ArrayBufferLike, [offset = 0, length]: unknown[]): Uint8Array {
  if (length !== undefined && typeof length !== "number")
    throw new TypeError(`The model's byteLength is ${describeValue(length)}, not a number.`);
  const start = offset as number;
  const end = length === undefined ? buffer.byteLength : start + length;
  if (
    !Number.isInteger(start) ||
    !Number.isInteger(end) ||
    start < 0 ||
    end < start ||
    end > buffer.byteLength
  )
    throw new RangeError(
      `The model's bytes ${start} to ${end} are not within its buffer of ${buffer.byteLength}.`,
    );
  return new Uint8Array(buffer, start, end - start);
}

/** Nothing where the argument is not fetches. An object is fetches if it has a tensor or `null` for an output. */
function fetchesIn(
  argument: unknown,
  outputNames: readonly string[],
): SessionHandler.FetchesType | undefined {
  if (Array.isArray(argument)) {
    if (argument.length === 0) throw new TypeError("The fetches of run name no output.");
    for (const name of argument) {
      if (outputNames.includes(name)) continue;
      const Kind = typeof name === "string" ? RangeError : TypeError;
      throw new Kind(
        `The model has no output ${describeValue(name)}; its outputs are ${outputNames.join(", ")}.`,
      );
    }
    return Object.fromEntries(argument.map((name) => [name, null]));
  }
  if (argument === undefined) return undefined;
  if (!isRecord(argument))
    throw new TypeError(`The second argument of run is ${describeValue(argument)}, not fetches or options.`);
  const entries = outputNames
    .filter((name) => Object.hasOwn(argument, name))
    .map((name) => [name, argument[name]])
    .filter(([, value]) => value === null || isTensorLike(value));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
