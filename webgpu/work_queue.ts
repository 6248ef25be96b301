import { FirecrestError } from "./errors.js";
import { asFirecrestError, type Gpu } from "./gpu.js";
import { Launch } from "./launch.js";
import type { Pipelines } from "./pipelines.js";
import { type Download, Readback } from "./readback.js";
import { Stopwatch } from "./stopwatch.js";
import { bytesOf, copySpan, type Span, Store, writeSpan } from "./store.js";
import { FAULT_WORDS } from "./wgsl/assemble.js";

type Command = Launch | { data: Uint8Array; into: Store } | { from: Span; into: Span; bytes: number };

/** The work that a run has asked for, up to where it needs an answer. */
export class WorkQueue {
  /** Counts the times that work was dropped. */
  generation = 0;
  /** The milliseconds of each step of a profile. */
  readonly times: number[] = [];

  /** Without a profile there is one batch, and otherwise one more for each step. */
  #batches: { commands: Command[]; step?: number }[] = [{ commands: [] }];
  /** By what they read, so that a later one takes an earlier one's place. */
  #downloads = new Map<unknown, Download>();
  readonly #faults: Store;
  readonly #readback: Readback;
  readonly #stopwatch: Stopwatch;

  constructor(
    private readonly gpu: Gpu,
    private readonly pipelines: Pipelines,
  ) {
    this.#faults = new Store(gpu);
    this.#readback = new Readback(gpu);
    this.#stopwatch = new Stopwatch(gpu);
  }

  add(command: Command): void {
    this.#batches.at(-1)?.commands.push(command);
  }

  download(key: unknown, download: Download): void {
    this.#downloads.set(key, download);
  }

  startTiming(): void {
    this.#batches.push({ commands: [], step: this.times.push(0) - 1 });
  }

  /** Rejects with the first failure. Any but a shader's finding of bad data drops the rest of the work. */
  async flush(): Promise<void> {
    const batches = this.#batches;
    const downloads = [...this.#downloads.values()];
    this.#batches = [{ commands: [], step: batches.at(-1)?.step }];
    this.#downloads = new Map();
    let fault: FirecrestError | undefined;
    try {
      for (const [index, { commands, step }] of batches.entries()) {
        const found = await this.#execute(commands, index + 1 === batches.length ? downloads : [], step);
        fault ??= found;
      }
    } catch (error) {
      this.generation++;
      // Its queries may be what has failed.
      this.#stopwatch.destroy();
      throw asFirecrestError(error);
    }
    if (fault) throw fault;
  }

  forgetTimes(): void {
    this.times.length = 0;
    for (const batch of this.#batches) batch.step = undefined;
  }

  destroy(): void {
    this.#faults.destroy();
    this.#readback.staging.destroy();
    this.#stopwatch.destroy();
  }

  /** Returns what a shader has found wrong with the data. */
  async #execute(
    commands: Command[],
    wanted: Download[],
    step: number | undefined,
  ): Promise<FirecrestError | undefined> {
    const launches = commands.filter((command) => command instanceof Launch);
    const compiling = launches
      .filter(({ pipeline }) => !pipeline.compiled)
      .map(({ pipeline }) => pipeline.compiling);
    await this.gpu.settle(Promise.all([...compiling, ...this.pipelines.takeCompiling()]));
    if (commands.length === 0 && wanted.length === 0) return undefined;

    const record = launches.some(({ fault }) => fault) ? new Uint32Array(FAULT_WORDS) : undefined;
    const lap = step !== undefined && launches.length > 0 ? this.#stopwatch.start() : undefined;
    const downloads = [...wanted, ...(lap?.downloads ?? [])];
    if (record) {
      commands.unshift({ data: bytesOf(record), into: this.#faults });
      downloads.push({ from: this.#faults, into: bytesOf(record) });
    }
    await this.#grow(this.#needsOf(commands, downloads));
    const { device } = this.gpu;
    const received = this.gpu.checked(() => {
      const encoder = this.#encode(commands, lap?.timestampWrites);
      lap?.resolve(encoder);
      this.#readback.encode(encoder, downloads);
      device.queue.submit([encoder.finish()]);
      return Promise.all([this.#readback.receive(downloads), lap && device.queue.onSubmittedWorkDone()]);
    });
    await this.gpu.settle(received);
    if (lap && step !== undefined) this.times[step] += lap.milliseconds();

    const culprit = record?.[0] ? launches.find(({ id }) => id === record[1]) : undefined;
    if (!record || !culprit) return undefined;
    const value = new DataView(record.buffer).getBigInt64(8, true);
    return new FirecrestError("RUN_FAILED", `${culprit.label}: ${culprit.fault?.(value, record[4])}`);
  }

  #needsOf(commands: Command[], downloads: Download[]): Map<Store, number> {
    const needs = new Map<Store, number>();
    const need = (store: Span, bytes: number) => {
      if (store instanceof Store && !store.holds(bytes))
        needs.set(store, Math.max(bytes, needs.get(store) ?? 0));
    };
    for (const command of commands) {
      if (command instanceof Launch) for (const { store, bytes } of command.tensors) need(store, bytes);
      else need(command.into, "data" in command ? command.data.length : command.bytes);
    }
    if (downloads.length > 0) need(this.#readback.staging, Readback.bytesFor(downloads));
    return needs;
  }

  /** All or nothing, so that a model is as usable after a failure as before. */
  async #grow(needs: Map<Store, number>): Promise<void> {
    if (needs.size === 0) return;
    const { device } = this.gpu;
    const pairs = this.gpu.checked(() => [...needs].map(([store, bytes]) => [store, store.larger(bytes)]));
    await this.gpu.settle().catch((error) => {
      for (const [, larger] of pairs) larger.destroy();
      throw error;
    });
    this.gpu.checked(() => {
      const encoder = device.createCommandEncoder();
      for (const [store, larger] of pairs) {
        if (store !== this.#readback.staging) copySpan(encoder, store, larger, store.size);
      }
      device.queue.submit([encoder.finish()]);
      for (const [store, larger] of pairs) store.takeOver(larger);
    });
  }

  /** Returns the encoder that holds the last of the commands. */
  #encode(
    commands: Command[],
    timestampWrites: GPUComputePassTimestampWrites | undefined,
  ): GPUCommandEncoder {
    const { device } = this.gpu;
    let encoder = device.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    const used = new Set<Span>();
    const endPass = () => {
      pass?.end();
      pass = undefined;
    };
    for (const command of commands) {
      if (command instanceof Launch) {
        pass ??= encoder.beginComputePass(timestampWrites && { timestampWrites });
        // Any further pass only moves the end.
        timestampWrites &&= { ...timestampWrites, beginningOfPassWriteIndex: undefined };
        command.encode(pass, this.#faults);
        for (const { store } of command.tensors) used.add(store);
      } else if ("from" in command) {
        endPass();
        copySpan(encoder, command.from, command.into, command.bytes);
        used.add(command.from).add(command.into);
      } else {
        // A write goes ahead of all work that has not been submitted.
        if (used.has(command.into)) {
          endPass();
          device.queue.submit([encoder.finish()]);
          encoder = device.createCommandEncoder();
          used.clear();
        }
        writeSpan(device.queue, command.into, command.data);
      }
    }
    endPass();
    return encoder;
  }
}
