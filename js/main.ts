// The entry point of dist/index.js: the public API, and what dist/graph.js shares with it.
import { untilAborted } from "./abort.js";
import { withFileName } from "./load.js";
import { checkLoadOptions, LOAD_RULES } from "./options.js";
import { Progress } from "./progress.js";
import { SourceFiles } from "./sources/source_files.js";
import { compiledModule } from "./wasm/binary.js";
import { Instance } from "./wasm/instance.js";

export * from "./index.js";

/** No part of the API. */
export const _shared = {
  checkLoadOptions,
  compiledModule,
  Instance,
  LOAD_RULES,
  Progress,
  SourceFiles,
  untilAborted,
  withFileName,
};
