// Replaces two functions of Emscripten's thread library.
addToLibrary({
  // The original leaves an Atomics.waitAsync pending for ever, and that keeps the instance and its memory
  // alive after dispose. Without it, threads notify each other by postMessage.
  _emscripten_thread_mailbox_await: (_thread) => {},

  // The calling thread spins in every environment, as it must in a page. Only a spinning thread notices that
  // a pool thread has trapped; a sleeping one would never wake.
  _emscripten_init_main_thread_js: (thread) => {
    const [isMain, isRuntime, canBlock, startProfiling] = [1, 1, 0, 0];
    const poolStackBytes = 1 << 20;
    __emscripten_thread_init(thread, isMain, isRuntime, canBlock, poolStackBytes, startProfiling);
    PThread.threadInitTLS();
  },
});
