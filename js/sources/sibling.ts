// Finds external data beside a model. Locations come from the model's file, so they may point anywhere.
import { nodeModules } from "../environment.js";

/** The address of the file at `location`. Throws where it would be outside the model's folder. */
export function siblingOf(model: URL | string | undefined, location: string): URL | string {
  const names = namesIn(location);
  if (model === undefined) {
    throw new Error("The model has no folder to look in; pass the file in the externalData option.");
  }
  if (typeof model === "string") return siblingPath(model, names);
  return new URL(names.map(encodeURIComponent).join("/"), model);
}

function refuseAsOutside(): never {
  throw new Error("It is outside the model's folder; to allow it, pass it in the externalData option.");
}

/** The folders and the file that a relative location goes through. */
function namesIn(location: string): string[] {
  const isAbsolute = /^([\\/]|[a-z][a-z\d+.-]*:)/i.test(location);
  if (isAbsolute) refuseAsOutside();
  const names: string[] = [];
  for (const name of location.split(/[\\/]/)) {
    if (name === "..") names.pop() ?? refuseAsOutside();
    else if (name !== "." && name !== "") names.push(name);
  }
  if (names.length === 0) throw new Error("It names no file.");
  return names;
}

function siblingPath(model: string, names: string[]): string {
  const builtin = nodeModules() as typeof process.getBuiltinModule;
  // Node's own version would drop ".." before it follows links.
  const realPath = builtin("node:fs").realpathSync.native;
  const { dirname, join, sep } = builtin("node:path");
  const ownFolder = realPath(dirname(model));
  const path = realPath(join(ownFolder, ...names));
  // In a hub's cache, the model and its data are both links into one other folder.
  const folders = [ownFolder, dirname(realPath(model))];
  if (!folders.some((folder) => path.startsWith(join(folder, sep)))) refuseAsOutside();
  return path;
}
