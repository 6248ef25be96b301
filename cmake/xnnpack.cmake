# XNNPACK's depthwise microkernel of nine taps. Its own CMake build rejects Emscripten.
block()
  firecrest_setup(xnnpack root)
  if(FIRECREST_RELAXED_SIMD)
    set(variant wasmrelaxedsimd-fma)
  else()
    set(variant wasmsimd)
  endif()
  add_library(xnnpack STATIC ${root}/src/f32-dwconv/gen/f32-dwconv-9p8c-${variant}.c)
  target_include_directories(xnnpack SYSTEM PUBLIC ${root}/include ${root}/src)
  # Some of its headers use math.h without including it.
  target_compile_options(xnnpack PRIVATE ${vector_features} -O3 "SHELL:-include math.h")
  target_link_libraries(xnnpack PUBLIC pthreadpool)
endblock()
