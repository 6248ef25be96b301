// Sorts the files that a user gives into models and their external data.

/** @typedef {Map<string, File>} Files By path, with "/" between folders. */

const FURTHER_FILE = /[._](data\d*|part\d+)$/i;

/** @param {string} path */
export const isNamedAsModel = (path) => /\.(onnx|crest)$/i.test(path);

/**
 * The paths of the models. A lone file counts whatever its extension, unless it is named like external data.
 * @param {Files} files
 */
export function findModels(files) {
  const paths = [...files.keys()].sort();
  return paths.filter((path) => (paths.length === 1 ? !FURTHER_FILE.test(path) : isNamedAsModel(path)));
}

/**
 * Every other file, under the location by which the model may name it.
 * @param {string} model Its path.
 * @param {Files} files
 */
export function externalDataFor(model, files) {
  const folder = model.slice(0, model.lastIndexOf("/") + 1);
  /** @type {Files} */
  const locations = new Map();
  for (const [path, file] of files) {
    if (path === model) continue;
    const location = path.startsWith(folder) ? path.slice(folder.length) : path;
    if (path.startsWith(folder) || !locations.has(location)) locations.set(location, file);
  }
  return locations;
}
