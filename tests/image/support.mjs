import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/** What Pillow and OpenCV give, from golden/generate.py. */
export const expected = JSON.parse(readFileSync(new URL("golden/expected.json", import.meta.url), "utf8"));

/** Unlike a photograph, it shows any misplaced or misweighted pixel. */
export function noise(width, height, depth = 3) {
  const data = createHash("shake128", { outputLength: width * height * depth })
    .update("firecrest")
    .digest();
  return { data, width, height };
}

export const digestOf = (array) => createHash("sha256").update(array).digest("hex").slice(0, 16);

/** An image from its rows of pixels. */
export function imageOf(...rows) {
  return { data: Uint8Array.from(rows.flat(2)), width: rows[0].length, height: rows.length };
}
