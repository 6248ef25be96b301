// What `onnxruntime-common` exports, under the same names, and the one function that `onnxruntime-node` adds.
export * from "./backend.js";
export * from "./env.js";
export type * from "./image_options.js";
export * from "./inference_session.js";
export * from "./lora_adapter.js";
export type * from "./model_files.js";
export * from "./tensor.js";
export type * from "./tensor_locations.js";
export * from "./trace.js";
