// Emscripten's getenv sees none of the process's variables unless they are handed over.
Module.preRun = () => Object.assign(ENV, process.env);
// Only the kernels are instrumented, so what ASan knows of a vector's size would be out of date.
Module.ASAN_OPTIONS = "detect_container_overflow=0:allocator_may_return_null=1:detect_leaks=0";
