// Calling a module in a process of its own, where a crash or a warm cache affects no other call.
import { fork } from "node:child_process";
import { once } from "node:events";
import { ensureModernNode } from "../setup/index.mjs";

const TIMEOUT_MS = 600_000;

/**
 * Calls a module's default export in a new Node that has relaxed SIMD.
 * @param {URL} module
 * @param {object} argument Crosses as JSON, as does the result.
 * @param {NodeJS.ProcessEnv} [env] Further variables.
 * @returns {Promise<unknown>}
 */
export async function callInFreshNode(module, argument, env) {
  const child = fork(new URL("fresh_node_child.mjs", import.meta.url), [module.href], {
    execPath: await ensureModernNode(),
    execArgv: [],
    env: { ...process.env, ...env },
    stdio: ["ignore", process.stderr, process.stderr, "ipc"],
    timeout: TIMEOUT_MS,
  });
  /** @type {{ result?: unknown, error?: string } | undefined} */
  let reply;
  child.once("message", (message) => {
    reply = /** @type {typeof reply} */ (message);
    // An engine's idle threads could keep the process alive.
    child.kill();
  });
  child.send(argument);
  const [status, signal] = await once(child, "close");
  if (!reply) throw new Error(`Node crashed or timed out (${signal ?? `status ${status}`}).`);
  if (reply.error !== undefined) throw new Error(reply.error);
  return reply.result;
}
