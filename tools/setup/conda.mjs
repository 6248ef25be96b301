// Programs from conda-forge, through an installer that the user already has.
import { findProgram, runToStderr } from "./programs.mjs";

export function findConda() {
  return findProgram("micromamba", "mamba", "conda");
}

/**
 * @param {string} prefix
 * @param {string[]} packages Each with its version.
 */
export async function createCondaPrefix(prefix, packages) {
  const conda = findConda();
  if (!conda) throw new Error(`Installing ${packages.join(", ")} needs micromamba, mamba or conda on PATH.`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  await runToStderr(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...packages]);
}
