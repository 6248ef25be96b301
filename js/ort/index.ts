// The entry point of `firecrest/ort`: ONNX Runtime Web's API on firecrest.
import * as api from "./api.js";

export * from "./api.js";
// Checkers of packages do not follow `export *`, and would take the default for the only export.
export { env, InferenceSession, Tensor } from "./api.js";
export default api;
