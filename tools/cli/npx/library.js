// @ts-nocheck Emscripten pastes these functions into its glue, whose variables they use.
// They pass the calls of platform_wasm.cpp on to worker.mjs.
addToLibrary({
  host_write__sig: "vipp",
  host_write: (stream, text, size) =>
    Module.host.write(stream, new Uint8Array(wasmMemory.buffer, text, size).slice()),
  host_is_terminal__sig: "i",
  host_is_terminal: () => Module.host.isTerminal,
  // Emscripten's own fsync does nothing to a real file.
  host_sync__sig: "ii",
  host_sync__deps: ["$FS", "$ERRNO_CODES"],
  host_sync: (descriptor) => {
    try {
      Module.host.sync(FS.getStream(descriptor).nfd);
      return 0;
    } catch (error) {
      return ERRNO_CODES[error.code] ?? ERRNO_CODES.EIO;
    }
  },
  host_remove_if_interrupted__sig: "vp",
  host_remove_if_interrupted__deps: ["$UTF8ToString"],
  host_remove_if_interrupted: (path) => Module.host.removeIfInterrupted(UTF8ToString(path)),
  host_send_part__sig: "vpp",
  host_send_part: (bytes, size) =>
    Module.host.sendPart(new Uint8Array(wasmMemory.buffer, bytes, size).slice()),
  host_await_reply__sig: "i",
  host_await_reply: () => Module.host.awaitReply(),
  host_reply_size__sig: "p",
  host_reply_size: () => Module.host.reply[0].length,
  host_take_reply__sig: "vp",
  host_take_reply: (into) => new Uint8Array(wasmMemory.buffer, into).set(Module.host.reply.shift()),
  host_ignore_interruptions__sig: "v",
  host_ignore_interruptions: () => Module.host.ignoreInterruptions(),
});
