import type { DType } from "../js/dtypes.js";
import type { Gpu } from "./gpu.js";
import { Store } from "./store.js";

export interface Weight {
  store: Store;
  /** As it is stored, which may be narrower than the model's. */
  dtype: DType;
  bytes: number;
  users: number;
}

/** The constants on the GPU. Steps that want one in the same arrangement share it. */
export class Weights {
  readonly #byKey = new Map<string, Weight>();

  constructor(private readonly gpu: Gpu) {}

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  add(key: string, dtype: DType, data: ArrayBufferView): void {
    const store = new Store(this.gpu);
    this.gpu.checked(() => {
      store.fill(data);
      // Until a submit, the implementation holds on to its own copy of what was written.
      if (data.byteLength > 1 << 20) this.gpu.device.queue.submit([]);
    });
    this.#byKey.set(key, { store, dtype, bytes: data.byteLength, users: 0 });
  }

  acquire(key: string): Weight {
    const weight = this.#byKey.get(key) as Weight;
    weight.users++;
    return weight;
  }

  release(key: string): void {
    const weight = this.#byKey.get(key);
    if (!weight || --weight.users > 0) return;
    weight.store.destroy();
    this.#byKey.delete(key);
  }
}
