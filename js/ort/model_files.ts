// The types of a model's external data.
import type { Platform } from "./platform_types.js";

/** A URL, or a path in Node. */
export type FileUrlOrPath = string;
/** A file as a `Blob`. */
export type FileBlob = Platform<"Blob", never>;
/** A file's bytes. */
export type FileData = Uint8Array | ArrayBufferLike;
/** A file in any form. */
export type FileType = FileUrlOrPath | FileBlob | FileData;

/** A file of external data, with the location by which the model names it. */
export interface ExternalDataFileDescription {
  path: string;
  data: FileType;
}

/** A string is both the location in the model and the place to read from. */
export type ExternalDataFileType = ExternalDataFileDescription | FileUrlOrPath;

/** The options that say where a model's other files are. */
export interface OnnxModelOptions {
  /** What is not listed is looked for beside the model's path or URL. */
  externalData?: readonly ExternalDataFileType[];
}
