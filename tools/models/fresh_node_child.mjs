// The other end of callInFreshNode.
import { once } from "node:events";

// The argument comes as a message, since it may be longer than a command line can be.
const [argument] = await once(process, "message");
try {
  const { default: call } = await import(process.argv[2]);
  process.send?.({ result: await call(argument) });
} catch (error) {
  process.send?.({ error: error instanceof Error ? error.message : String(error) });
}
