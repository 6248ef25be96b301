// Folders that try where a model's external data may come from. The package and the command line agree on all.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { folderWith } from "./fixtures.mjs";
import { externalDataModel, OFFSETS } from "./models.mjs";

function link(folder, path, target) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  symlinkSync(target, join(folder, path));
  return join(folder, path);
}

/** Models whose `location` leads to a file that exists, outside their folder. */
export function modelsThatReachOut(t) {
  const folder = folderWith(t, { data: OFFSETS, "m2/data": OFFSETS });
  link(folder, "m/file link", "../data");
  link(folder, "m/folder link", "../m2");
  const absolute = join(folder, "data");
  const relative = ["../data", "a/../../data", "..\\data", "file link", "folder link/data"];
  return [...relative, absolute, pathToFileURL(absolute).href].map((location, index) => {
    const model = join(folder, `m/model${index}`);
    writeFileSync(model, externalDataModel(location));
    return { location, model };
  });
}

/** Two models that are links into a folder of blobs. The data of `hub` is there too, and that of `stray` is not. */
export function hubCache(t) {
  const folder = folderWith(t, {
    "blobs/1": externalDataModel("data"),
    "blobs/2": OFFSETS,
    "blobs2/3": OFFSETS,
  });
  const snapshot = (name, data) => {
    link(folder, `snapshots/${name}/data`, `../../${data}`);
    return link(folder, `snapshots/${name}/model.onnx`, "../../blobs/1");
  };
  return { hub: snapshot("hub", "blobs/2"), stray: snapshot("stray", "blobs2/3") };
}

/** A model's path with "link/.." in it. Dropping those as text leads to a folder with other data. */
export function pathThroughLink(t) {
  const model = externalDataModel("data");
  const folder = folderWith(t, {
    "real/model": model,
    "real/data": OFFSETS,
    "real/inner/file": "",
    model,
    data: new Uint8Array(OFFSETS.length),
  });
  return `${link(folder, "link", "real/inner")}/../model`;
}
