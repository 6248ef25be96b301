// Emscripten's getenv sees none of the process's variables unless they are handed over.
Module.preRun = () => Object.assign(ENV, process.env);
// Only the kernels are instrumented, so what ASan knows of a vector's size would be out of date.
// Recording where each block was allocated goes through JavaScript, and takes nine tenths of the time.
Module.ASAN_OPTIONS =
  "detect_container_overflow=0:allocator_may_return_null=1:detect_leaks=0:malloc_context_size=0";
