// Runs a model on the package's runtime for ../execution.cpp, which has the other end of these messages.
import { isAbsolute } from "node:path";
import { setImmediate } from "node:timers/promises";
import { load, tensor } from "firecrest";

/**
 * @import { DType, Feeds, LoadOptions, Model, Signature, Tensor, Value } from "firecrest"
 * @typedef {{ dtype: DType, shape: readonly number[], texts?: string[], part?: number }} SentTensor
 * @typedef {{ warmup: number, runs: number, seconds: number, profiles: boolean }} Repetitions
 * @typedef {{ model: string, options: LoadOptions, feeds: SentTensor[][], repetitions?: Repetitions }} Request
 * @typedef {Uint8Array<ArrayBuffer>[]} Parts JSON, and then the bytes of each tensor that it names.
 */

const FEWEST_RUNS = 5;
/** Bounds the list of times, for a model that takes microseconds. */
const MOST_RUNS = 100_000;
const PROFILES = 5;

/**
 * Never rejects: a failure is a reply too.
 * @param {Parts} request
 * @returns {Promise<Uint8Array[]>}
 */
export async function answer(request) {
  /** @type {Uint8Array[]} */
  const parts = [new Uint8Array()];
  const reply = await execute(request, parts).catch((error) => ({ error: error.message }));
  parts[0] = Buffer.from(JSON.stringify(reply));
  return parts;
}

/**
 * @template T
 * @param {() => Promise<T>} action
 * @returns {Promise<[milliseconds: number, result: T]>}
 */
async function timed(action) {
  // A short run never yields by itself, and a signal's handler needs a turn.
  await setImmediate();
  const start = performance.now();
  const result = await action();
  return [performance.now() - start, result];
}

/**
 * @param {Parts} received
 * @param {Uint8Array[]} sent
 */
async function execute(received, sent) {
  /** @type {Request} */
  const request = JSON.parse(new TextDecoder().decode(received[0]));
  const { options, repetitions } = request;
  // Such a path is never taken for a URL. Resolving it would undo a `..` after a link, unlike the system.
  const path = isAbsolute(request.model) ? request.model : `./${request.model}`;
  const [loadMilliseconds, model] = await timed(() => load(path, options));
  try {
    const feeds = Object.fromEntries(
      model.inputs.map(({ name, sequence }, index) => {
        const items = request.feeds[index].map((item) => receiveTensor(item, received));
        return [name, sequence ? items : items[0]];
      }),
    );
    const [firstRunMilliseconds, results] = await timed(() => model.run(feeds));
    const { backend, simd, threads } = model;
    const reply = { backend, simd, threads, loadMilliseconds, firstRunMilliseconds };
    if (repetitions) return { ...reply, ...(await repeat(model, feeds, repetitions)) };
    const outputs = model.outputs.flatMap((output) => sendValue(output, results[output.name], sent));
    return { ...reply, outputs };
  } catch (cause) {
    // The program would print the line breaks between the inputs' shapes as escapes.
    const reason = /** @type {Error} */ (cause).message.replace(/\.?\n {2}/g, ". ");
    // An error of `load` names the file already.
    throw new Error(`Cannot run ${request.model}: ${reason}`, { cause });
  } finally {
    await model.dispose();
  }
}

/**
 * @param {Model} model
 * @param {Feeds} feeds
 * @param {Repetitions} repetitions
 */
async function repeat(model, feeds, { warmup, runs, seconds, profiles }) {
  for (let run = 0; run < warmup; run++) await timed(() => model.run(feeds));
  /** @type {number[]} */
  const runMilliseconds = [];
  const end = performance.now() + 1000 * seconds;
  const wantsMore = (/** @type {number} */ done) =>
    runs ? done < runs : done < FEWEST_RUNS || (done < MOST_RUNS && performance.now() < end);
  while (wantsMore(runMilliseconds.length)) {
    const [milliseconds] = await timed(() => model.run(feeds));
    runMilliseconds.push(milliseconds);
  }
  const { weightBytes, workingBytes } = await model.stats();
  const profile = profiles
    ? await typicalProfile(model, feeds, Math.min(PROFILES, runMilliseconds.length))
    : [];
  return { runMilliseconds, weightBytes, workingBytes, profile };
}

/**
 * The one of several whose total is the median.
 * @param {Model} model
 * @param {Feeds} feeds
 * @param {number} count
 */
async function typicalProfile(model, feeds, count) {
  const profiles = [];
  while (profiles.length < count) {
    const steps = await model.profile(feeds);
    profiles.push({ steps, total: steps.reduce((sum, step) => sum + step.milliseconds, 0) });
  }
  return profiles.sort((a, b) => a.total - b.total)[(count - 1) >> 1].steps;
}

/**
 * @param {SentTensor} sent
 * @param {Parts} parts
 */
function receiveTensor({ dtype, shape, texts, part = 0 }, parts) {
  if (texts) return tensor(texts, shape, dtype);
  if (dtype.endsWith("float16")) return tensor(new Uint16Array(parts[part].buffer), shape, dtype);
  // The rest of the floats of under 32 bits, and the packed integers, are bytes.
  if (!/(16|32|64|^int8)$/.test(dtype)) return tensor(parts[part], shape, dtype);
  const array = /** @type {Float32ArrayConstructor} */ (tensor([], [0], dtype).data.constructor);
  return tensor(new array(parts[part].buffer), shape, dtype);
}

/**
 * A sequence or a map comes apart into tensors.
 * @param {Signature} signature
 * @param {Value} value
 * @param {Uint8Array[]} parts
 * @returns {({ name: string } & Partial<SentTensor>)[]}
 */
function sendValue(signature, value, parts) {
  const { name } = signature;
  /** @type {(suffix: string, part: Value) => ReturnType<typeof sendValue>} */
  const sendPart = (suffix, part) => sendValue({ ...signature, name: name + suffix }, part, parts);
  if (value === null || (Array.isArray(value) && value.length === 0)) return [{ name }];
  if (Array.isArray(value)) return value.flatMap((item, index) => sendPart(`[${index}]`, item));
  if (value instanceof Map) {
    const keys = tensor([...value.keys()], undefined, signature.keys);
    const values = tensor([...value.values()], undefined, signature.dtype);
    return [...sendPart(".keys", keys), ...sendPart(".values", values)];
  }
  const { dtype, shape, data } = /** @type {Tensor} */ (value);
  if (Array.isArray(data)) return [{ name, dtype, shape, texts: data }];
  const part = parts.push(new Uint8Array(data.buffer, data.byteOffset, data.byteLength)) - 1;
  return [{ name, dtype, shape, part }];
}
