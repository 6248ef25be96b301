const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Takes a copy first, because browsers refuse to decode shared memory. */
export function decodeText(heapView: Uint8Array): string {
  return decoder.decode(heapView.slice());
}
