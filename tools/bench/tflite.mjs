// A model of the zoo as TFLite, for LiteRT.js. The converter and its result are made on first use.
import { cpSync, readFileSync, renameSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { ensureCondaPython } from "../models/python.mjs";
import { CATALOG } from "../models/zoo.mjs";
import { installOnce, repositoryRoot, runToStderr, sha256 } from "../setup/index.mjs";

/** The converter pins its own dependencies, which clash with those of the exporters. */
const REQUIREMENTS = join(repositoryRoot, "tools/bench/requirements-tflite.txt");

/** The first Python on which the converter works without TensorFlow. */
const PYTHON = "python=3.12";

/**
 * Returns the path of the float32 conversion, whose inputs have their channels last.
 * @param {string} name In the catalog.
 * @param {string} onnxFile
 * @param {import("../models/tensors.mjs").StoredTensors} inputs
 */
export async function ensureTflite(name, onnxFile, inputs) {
  // A dynamic batch would leave shape arithmetic in the graph, which XNNPACK cannot run across.
  const shapes = Object.entries(inputs).map(([input, { shape }]) => `${input}:${shape.join()}`);
  const key = sha256(JSON.stringify([CATALOG[name], shapes]) + readFileSync(REQUIREMENTS, "utf8")).slice(
    0,
    16,
  );
  const converted = await installOnce(`bench/${name}-tflite-${key}`, async (folder) => {
    const scratch = join(folder, "scratch");
    // The converter rewrites its input, so it gets a copy.
    const copy = join(scratch, "model.onnx");
    cpSync(onnxFile, copy);
    const python = await ensureCondaPython("tflite", [PYTHON, "pip"], REQUIREMENTS);
    const files = ["--input_onnx_file_path", copy, "--output_folder_path", scratch];
    await runToStderr(
      python,
      ["-m", "onnx2tf", ...files, "--overwrite_input_shape", ...shapes, "--verbosity", "error"],
      {
        // It fixes the shapes with the program onnxsim, which it looks for on the PATH.
        env: { PATH: dirname(python) + delimiter + process.env.PATH, TQDM_DISABLE: "1" },
      },
    );
    renameSync(join(scratch, "model_float32.tflite"), join(folder, "model.tflite"));
    rmSync(scratch, { recursive: true });
  });
  return join(converted, "model.tflite");
}
