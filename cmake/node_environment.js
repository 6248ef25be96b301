// Emscripten's getenv sees none of the process's variables unless they are handed over.
Module.preRun = () => Object.assign(ENV, process.env);
// Only the kernels are instrumented, so what ASan knows of a vector's size would be out of date.
// Recording where each block was allocated goes through JavaScript, and takes nine tenths of the time.
Module.ASAN_OPTIONS =
  "detect_container_overflow=0:allocator_may_return_null=1:detect_leaks=0:malloc_context_size=0";
// A call that is proxied to the main thread can wait for ever when that thread is woken through `waitAsync`.
// Without it Emscripten wakes threads by messages.
Atomics.waitAsync = undefined;
