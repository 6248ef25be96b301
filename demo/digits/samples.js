import { decodePixels } from "./digit_image.js";

/**
 * One of each digit, none of which the model was trained on.
 * @returns {Promise<{ label: number, image: Float32Array }[]>}
 */
export async function fetchSamples() {
  const response = await fetch(new URL("../samples.json", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} gave HTTP status ${response.status}.`);
  /** @type {{ label: number, pixels: string }[]} */
  const samples = await response.json();
  return samples.map(({ label, pixels }) => ({ label, image: decodePixels(pixels) }));
}
