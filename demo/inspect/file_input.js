// The ways in which files come in: dropped on the page, or chosen in a dialog.
import { find } from "../common/dom.js";

/** @import { Files } from "./model_files.js" */

/** @param {(files: Promise<Files>) => void} onFiles */
export function listenForFiles(onFiles) {
  for (const kind of ["files", "folder"]) {
    const input = find(`#${kind}`, HTMLInputElement);
    find(`#choose-${kind}`).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      const files = Array.from(input.files ?? []);
      // Otherwise choosing the same file again would be no change.
      input.value = "";
      if (files.length === 0) return;
      onFiles(Promise.resolve(new Map(files.map((file) => [file.webkitRelativePath || file.name, file]))));
    });
  }

  const zone = find("#drop");
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    onFiles(readDropped(event.dataTransfer));
  });
}

/** @param {DataTransfer} transfer It is emptied when the event ends, so all is taken before the first wait. */
async function readDropped(transfer) {
  /** @type {Files} */
  const files = new Map();
  const reading = Array.from(transfer.items, (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return collect(entry, files);
    const file = item.getAsFile();
    return file && files.set(file.name, file);
  });
  await Promise.all(reading);
  return files;
}

/**
 * @param {FileSystemEntry} entry
 * @param {Files} files
 */
async function collect(entry, files) {
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    files.set(
      entry.fullPath.slice(1),
      await new Promise((resolve, reject) => fileEntry.file(resolve, reject)),
    );
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A reader gives a large folder in several batches.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => collect(child, files)));
  }
}
