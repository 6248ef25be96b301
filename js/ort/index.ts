// The entry point of `firecrest/ort`: ONNX Runtime Web's API on firecrest.
import * as api from "./api.js";

export * from "./api.js";
export default api;
