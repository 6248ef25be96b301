file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /platform_[a-z]+\\.cpp$)
add_executable(firecrest_cli ${sources})
target_link_libraries(firecrest_cli PRIVATE firecrest_runtime firecrest_format cli11 nlohmann_json)
set_target_properties(firecrest_cli PROPERTIES
  OUTPUT_NAME firecrest RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS FIRECREST_VERSION="${PROJECT_VERSION}")

if(NOT EMSCRIPTEN)
  target_sources(firecrest_cli PRIVATE platform_native.cpp)
  # CLI11 and the JSON library are long to optimise, and have little to do.
  set_source_files_properties(main.cpp bench.cpp execution.cpp inspection_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
  return()
endif()

# firecrest.wasm and its glue, firecrest.cjs, which npx/ runs. Only the baseline build is packaged.
set(library ${CMAKE_CURRENT_SOURCE_DIR}/npx/library.js)
target_sources(firecrest_cli PRIVATE platform_wasm.cpp)
set_target_properties(firecrest_cli PROPERTIES
  SUFFIX .cjs LINK_DEPENDS ${library} EXCLUDE_FROM_ALL ${FIRECREST_RELAXED_SIMD})
target_link_libraries(firecrest_cli PRIVATE firecrest_cpu)
target_link_options(firecrest_cli PRIVATE
  # Higher levels run binaryen, which is slow, to shrink a binary that no page fetches.
  -O1
  --js-library=${library}
  -sMODULARIZE
  -sENVIRONMENT=node,worker
  -sNODERAWFS
  # The runtime must not exit: it would close the standard streams, to which the main thread still writes.
  -sINVOKE_RUN=0
  -sEXPORTED_RUNTIME_METHODS=callMain
  -sMAXIMUM_MEMORY=4GB
  -sALLOW_MEMORY_GROWTH
  -Wno-pthreads-mem-growth
  -sSTACK_SIZE=1MB)
