// Reading a graph's files, and writing them.
import type { CoreSource } from "firecrest:glue";
import { describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { _shared } from "../main.js";
import { refuse } from "../option_rules.js";
import type { Source } from "../public_types.js";
import type { Contents } from "../sources/reader.js";
import type { DefinedOperator } from "./custom_operator.js";
import { Link } from "./link.js";
import type { Format, OpenOptions, SaveFilesOptions } from "./types.js";
import { addByType, Workbench } from "./workbench.js";

export async function openLink(source: Source, options: OpenOptions): Promise<Link> {
  const { signal, allowNewerOpset = false } = options;
  const custom = new Map<string, DefinedOperator>();
  addByType(custom, (options.operators ?? []) as DefinedOperator[]);
  const progress = new _shared.Progress(options.onProgress);
  const files = new _shared.SourceFiles(source, options, progress);
  try {
    const [model, workbench] = await _shared.untilAborted(
      Promise.all([readWhole(files.openModel()), Workbench.shared(options)]),
      signal,
    );
    const file = {
      model,
      allowNewerOpset,
      operators: [...custom.values()].map((each) => workbench.numberOf(each)),
    };
    const further = files.openExternalData(workbench.call("externalLocations", file));
    const externalData = await _shared.untilAborted(Promise.all(further.map(readWhole)), signal);
    await files.keepInCache(signal);
    progress.enter("ready");
    return new Link(workbench, workbench.call("open", { ...file, externalData }), custom.values());
  } catch (error) {
    throw _shared.withFileName(error, files.name);
  } finally {
    progress.end();
    files.close();
  }
}

/** The core reads weights only when it needs them, and by then the file may have changed. So this is a copy. */
async function readWhole(contents: Contents): Promise<CoreSource> {
  let bytes: Uint8Array;
  if (typeof contents === "function") {
    const pieces: Uint8Array[] = [];
    await contents((piece) => void pieces.push(piece));
    bytes = concatenate(pieces);
  } else {
    bytes = allocate(contents.size);
    contents.read(0, bytes);
  }
  return sourceOf(bytes);
}

/** A function of its own, so that the source keeps nothing else alive. */
function sourceOf(bytes: Uint8Array): CoreSource {
  return {
    size: bytes.length,
    hasArrived: () => true,
    discard() {},
    read(offset, into) {
      if (offset + into.length > bytes.length) return false;
      into.set(bytes.subarray(offset, offset + into.length));
      return true;
    },
  };
}

/** Gives the files by name, the main one first, and the custom operators that they need. */
export function saveLink(
  link: Link,
  format: Format,
  fileName: string,
  { float16 = false, maxFileBytes = 0 }: SaveFilesOptions,
): { files: Map<string, Uint8Array<ArrayBuffer>>; operators: DefinedOperator[] } {
  if (format !== "onnx" && format !== "crest")
    refuse(`The format is "onnx" or "crest", not ${describeValue(format)}.`);
  const operators = link.usedCustomOperators();
  const files = new Map<string, Uint8Array[]>();
  const take = link.workbench.guard("Saving", ({ file, bytes }: { file: string; bytes: Uint8Array }) => {
    if (!files.has(file)) files.set(file, []);
    files.get(file)?.push(bytes.slice());
  });
  link.call("save", { format, fileName, float16, maxFileBytes, take });
  return { files: new Map([...files].map(([name, pieces]) => [name, concatenate(pieces)])), operators };
}

function concatenate(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = allocate(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

function allocate(size: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    throw new FirecrestError("OUT_OF_MEMORY", `There is no memory for a file of ${size} bytes.`, { cause });
  }
}
