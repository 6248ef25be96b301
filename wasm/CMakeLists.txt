# firecrest.wasm and its glue, firecrest.cjs. js/wasm/glue.d.ts describes what they export.
add_executable(firecrest_wasm bindings.cpp js_source.cpp js_values.cpp)
set_target_properties(firecrest_wasm PROPERTIES
  OUTPUT_NAME firecrest
  SUFFIX .cjs
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/threading.js)
target_link_libraries(firecrest_wasm PRIVATE firecrest_cpu firecrest_format embind)
target_link_options(firecrest_wasm PRIVATE
  -O3
  --no-entry
  --js-library=${CMAKE_CURRENT_SOURCE_DIR}/threading.js
  # This keeps the names of imports and exports. Minified ones would differ between the instruction sets, which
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
