import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

/** Compares a text with a file. With FIRECREST_UPDATE_SNAPSHOTS=1 it writes the file first. */
export function assertSnapshot(file, text) {
  if (process.env.FIRECREST_UPDATE_SNAPSHOTS) writeFileSync(file, text);
  try {
    assert.deepEqual(text.split("\n"), readFileSync(file, "utf8").split("\n"));
  } catch (error) {
    error.message += "\nUsers rely on this. If the change is meant, run with FIRECREST_UPDATE_SNAPSHOTS=1.";
    throw new Error(error.message);
  }
}
