# The lean and full binaries, each with its glue. js/wasm/glue.d.ts describes what they export.
add_library(firecrest_bindings OBJECT js_gpu.cpp js_source.cpp js_values.cpp)
target_link_libraries(firecrest_bindings PUBLIC firecrest_cpu firecrest_gpu firecrest_format embind)

file(GLOB graph_sources CONFIGURE_DEPENDS graph/*.cpp)
add_executable(firecrest_full bindings.cpp ${graph_sources})
target_link_libraries(firecrest_full PRIVATE firecrest_gradients)
# These hold the tables of core/ops/edition.h. The linker takes them before their twins in the libraries.
add_executable(firecrest_lean bindings.cpp ../core/ops/registry.cpp ../core/cpu/cpu_backend.cpp
               ../core/ops/text_casts.cpp ../core/onnx/ml_upgrades.cpp)
target_compile_definitions(firecrest_lean PRIVATE FIRECREST_LEAN)

foreach(edition lean full)
  target_link_libraries(firecrest_${edition} PRIVATE firecrest_bindings)
  set_target_properties(firecrest_${edition} PROPERTIES
    OUTPUT_NAME ${edition}
    SUFFIX .cjs
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/threading.js)
endforeach()

target_link_options(firecrest_bindings INTERFACE
  -Oz
  --no-entry
  --js-library=${CMAKE_CURRENT_SOURCE_DIR}/threading.js
  # This keeps the names of imports and exports. Minified ones would differ between the binaries, which
  # share one glue.
  -lexports.js

  # The package fetches the binary, makes the memory and starts the threads itself, in Node too. So the glue
  # needs no code for Node, and as CommonJS it holds no URL that a bundler would try to follow.
  -sMODULARIZE
  -sENVIRONMENT=web,worker
  -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory
  -sEXPORTED_RUNTIME_METHODS=PThread
  -sFILESYSTEM=0
  -sTEXTDECODER=2
  # A strict Content-Security-Policy forbids eval.
  -sDYNAMIC_EXECUTION=0
  # Waiting for a worker that has not started yet would hang.
  -sPTHREAD_POOL_SIZE_STRICT=2

  # js/wasm/memory.ts makes memories of these sizes.
  -sINITIAL_MEMORY=16MB
  -sMAXIMUM_MEMORY=4GB
  -sALLOW_MEMORY_GROWTH
  -Wno-pthreads-mem-growth
  -sABORTING_MALLOC=0
  -sSTACK_SIZE=1MB)
