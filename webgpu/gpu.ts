import { FirecrestError } from "./errors.js";

/** A device has only the least that WebGPU promises, unless it is asked for more. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
] as const;

const ERROR_SCOPES = ["validation", "internal", "out-of-memory"] as const;

/** How many models use each device that was not the caller's. */
const usersOfOwnDevices = new WeakMap<GPUDevice, number>();

/** One model's use of a device: its limits, and its failures as coded errors. */
export class Gpu {
  /** The most that one buffer holds. A power of two, so that no vector of words lies across two buffers. */
  readonly partBytes: number;
  readonly maxBindings: number;
  readonly maxGroupsPerAxis: number;

  #checks: Promise<unknown>[] = [];
  readonly #loss: { error?: FirecrestError; waiters: Set<(error: FirecrestError) => void> } = {
    waiters: new Set(),
  };

  constructor(readonly device: GPUDevice) {
    const { limits } = device;
    const largest = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, 2 ** 31);
    this.partBytes = 2 ** (31 - Math.clz32(largest));
    // The uniforms take one place in the group.
    this.maxBindings = Math.min(limits.maxStorageBuffersPerShaderStage, limits.maxBindingsPerBindGroup - 1);
    this.maxGroupsPerAxis = limits.maxComputeWorkgroupsPerDimension;
    const users = usersOfOwnDevices.get(device);
    if (users !== undefined) usersOfOwnDevices.set(device, users + 1);
    const loss = this.#loss;
    device.lost.then(({ message, reason }) => {
      const text = `The GPU's device was lost (${message || reason}). Load the model again to go on.`;
      loss.error = new FirecrestError("DEVICE_LOST", text);
      for (const reject of loss.waiters) reject(loss.error);
    });
  }

  static async request(adapter: GPUAdapter): Promise<Gpu> {
    const device = await adapter.requestDevice({
      requiredFeatures: adapter.features.has("timestamp-query") ? ["timestamp-query"] : [],
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    });
    usersOfOwnDevices.set(device, 0);
    return new Gpu(device);
  }

  /** Makes calls to the device, whose errors `settle` reports. They never reach the caller's own handlers. */
  checked<Result>(calls: () => Result): Result {
    for (const scope of ERROR_SCOPES) this.device.pushErrorScope(scope);
    try {
      return calls();
    } finally {
      // Lack of memory comes first, since it makes later calls invalid.
      for (const scope of ERROR_SCOPES.toReversed()) {
        const explain = (error: GPUError | null) => error && describeFailure(scope, error.message);
        this.#checks.push(this.device.popErrorScope().then(explain, () => null));
      }
    }
  }

  /** For code that must not throw: the next `settle` rejects instead. */
  deferringErrors(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#checks.push(Promise.resolve(error));
    }
  }

  /** Waits for the checks so far and for `work`, but not past the loss of the device. */
  async settle(work?: Promise<unknown>): Promise<void> {
    const checks = [
      ...this.#checks,
      work?.then(
        () => null,
        (error) => error,
      ),
    ];
    this.#checks = [];
    const failure = (await this.#unlessLost(Promise.all(checks))).find(Boolean);
    if (!failure) return;
    if (failure instanceof FirecrestError) throw failure;
    // A buffer's mapping can fail a moment before the loss that caused it is told.
    await this.#unlessLost(this.device.queue.onSubmittedWorkDone().catch(() => null));
    throw asFirecrestError(failure);
  }

  /** Racing with the promise of the loss itself would leave a little behind on each run. */
  #unlessLost<Result>(work: Promise<Result>): Promise<Result> {
    const loss = this.#loss;
    return new Promise((resolve, reject) => {
      if (loss.error) return reject(loss.error);
      loss.waiters.add(reject);
      work.then(resolve, reject).finally(() => loss.waiters.delete(reject));
    });
  }

  /** Destroys the device if it was requested here and no other model uses it. */
  release(): void {
    const users = usersOfOwnDevices.get(this.device);
    if (users === undefined) return;
    usersOfOwnDevices.set(this.device, users - 1);
    if (users === 1) this.device.destroy();
  }
}

export function asFirecrestError(error: unknown): FirecrestError {
  if (error instanceof FirecrestError) return error;
  return describeFailure(error instanceof RangeError ? "out-of-memory" : "internal", String(error));
}

function describeFailure(kind: GPUErrorFilter, message: string): FirecrestError {
  return kind === "out-of-memory"
    ? new FirecrestError("OUT_OF_MEMORY", `The GPU's memory is full: ${message}`)
    : new FirecrestError("INTERNAL", `WebGPU has failed: ${message}`);
}
