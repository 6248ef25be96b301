import { FirecrestError } from "../errors.js";
import { checkSynchronous } from "./arguments.js";
import type { Link } from "./link.js";

/** For each graph with an open edit: what a part of it has failed with, if one has. */
const openEdits = new WeakMap<Link, { cause?: unknown }>();

/** Runs `change` as one edit, or as part of the one that is open. */
export function inEdit<Result>(link: Link, change: () => Result): Result {
  const outer = openEdits.get(link);
  if (outer) return asPart(outer, change);
  link.call("beginEdit", {});
  const edit = {};
  openEdits.set(link, edit);
  let commit = false;
  try {
    const result = checkSynchronous(change());
    if ("cause" in edit)
      throw new FirecrestError(
        "INVALID_EDIT",
        "A part of the edit failed halfway, so all of it is undone.",
        edit,
      );
    commit = true;
    return result;
  } finally {
    openEdits.delete(link);
    link.call("endEdit", { commit });
  }
}

/** A part cannot be undone alone, so its failure dooms the whole, even if the caller catches it. */
function asPart<Result>(edit: { cause?: unknown }, change: () => Result): Result {
  try {
    return checkSynchronous(change());
  } catch (error) {
    edit.cause = error;
    throw error;
  }
}
