# One library to a folder. Each names the folders that it may use.
function(add_core_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WASM_OPTIMIZATION" "USES;THIRD_PARTY;OPTIONS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(TRANSFORM arg_USES PREPEND firecrest_)
  set(target firecrest_${folder})
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_THIRD_PARTY})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS} $<$<BOOL:${EMSCRIPTEN}>:${arg_WASM_OPTIMIZATION}>)
endfunction()

# Only instrumented code tells ASan that it throws, and so that the frames above it are gone.
add_core_library(base OPTIONS ${wasm_sanitizer})
add_core_library(shape USES base)
add_core_library(graph USES shape)
# Kernels are compiled alone, so that the linker's pursuit of size leaves their loops as they were tuned.
add_core_library(kernels USES base OPTIONS ${vector_features} -fno-lto WASM_OPTIMIZATION -O3)
# Integer operators wrap on overflow, as they do in other ONNX runtimes.
add_core_library(ops USES graph kernels OPTIONS -fwrapv)
if(EMSCRIPTEN)
  # Most families only check shapes and build operators, which inlining makes much larger and no faster. These
  # hold the loops of formulas, which alone are vector code, and the kernels that fold weights at load.
  set(formula_sources ops/activations.cpp ops/arithmetic.cpp ops/logic.cpp ops/rare_formulas.cpp)
  set_source_files_properties(${formula_sources} PROPERTIES COMPILE_OPTIONS "-Os;${vector_features}")
  set_source_files_properties(ops/casts.cpp ops/element_offsets.cpp ops/elementwise.cpp ops/movement.cpp
                              ops/quantization.cpp PROPERTIES COMPILE_OPTIONS -Os)
endif()
target_link_libraries(firecrest_ops PRIVATE $<LINK_ONLY:pcre2>)
set_source_files_properties(ops/text_pattern.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${pcre2_generated}")
add_core_library(passes USES ops)
add_core_library(gradients USES passes)
add_core_library(plan USES ops)
add_core_library(onnx USES ops THIRD_PARTY protozero)
add_core_library(format USES onnx passes THIRD_PARTY xxhash)
add_core_library(runtime USES passes plan onnx)
add_core_library(gpu USES runtime)
if(EMSCRIPTEN)
  add_core_library(cpu USES plan kernels runtime THIRD_PARTY xnnpack pthreadpool OPTIONS ${vector_features}
                   WASM_OPTIMIZATION -Os)
endif()
