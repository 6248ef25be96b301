import { test } from "node:test";
import { HOSTS } from "./hosts.mjs";

test("a few rounds of the soak keep their results in Node", async (t) => (await HOSTS.node(t)).play(16));
