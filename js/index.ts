export type { DType, TensorData } from "./dtypes.js";
export { type ErrorCode, FirecrestError } from "./errors.js";
export { load } from "./load.js";
export type {
  Backend,
  CustomOperator,
  Feed,
  Feeds,
  FetchOptions,
  GpuBuffer,
  GpuDevice,
  GpuTensor,
  InstructionSet,
  LoadableGraph,
  LoadOptions,
  LoadPhase,
  LoadProgress,
  MapEntry,
  MapFeed,
  Model,
  ModelMap,
  RunOptions,
  Signature,
  Source,
  Stats,
  StepProfile,
  Value,
} from "./public_types.js";
export { type Float16Tensor, type Tensor, tensor } from "./tensor.js";
