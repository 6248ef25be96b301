// The other end of callInFreshNode.
const [module = "", argument = ""] = process.argv.slice(2);
try {
  const { default: call } = await import(module);
  process.send?.({ result: await call(JSON.parse(argument)) });
} catch (error) {
  process.send?.({ error: error instanceof Error ? error.message : String(error) });
}
