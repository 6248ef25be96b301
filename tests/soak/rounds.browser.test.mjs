import { test } from "node:test";
import { HOSTS } from "./hosts.mjs";

test("a few rounds of the soak keep their results in a page", async (t) =>
  (await HOSTS.chromium(t)).play(16));
