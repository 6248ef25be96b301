/** An adapter in ONNX Runtime's `.onnx_adapter` format. firecrest cannot load one. */
export interface LoraAdapter {
  release(): Promise<void>;
}

/** The static functions of `LoraAdapter`. */
export interface LoraAdapterFactory {
  /** Always rejects. */
  create(uri: string): Promise<LoraAdapter>;
  create(buffer: Uint8Array): Promise<LoraAdapter>;
}

/** Present so that code which imports it still links. */
export const LoraAdapter: LoraAdapterFactory = {
  async create() {
    throw new Error("firecrest cannot load LoRA adapters; merge the adapter into the model's weights.");
  },
};
