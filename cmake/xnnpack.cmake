# XNNPACK's operator API for WebAssembly. Its own CMake build rejects Emscripten.
block()
  firecrest_setup(xnnpack root)

  file(GLOB sources ${root}/src/configs/*.c ${root}/src/enums/*.c ${root}/src/operators/*.c
       ${root}/src/reference/*.cc ${root}/src/tables/*.c)
  foreach(name allocator cache datatype indirection init log memory microkernel-utils microparams-init mutex
               normalization operator-delete operator-run operator-utils params)
    list(APPEND sources ${root}/src/${name}.c)
  endforeach()

  set(families scalar wasm wasmsimd)
  if(FIRECREST_RELAXED_SIMD)
    list(APPEND families wasmrelaxedsimd)
  endif()
  foreach(family ${families})
    include(${root}/cmake/gen/${family}_microkernels.cmake)
    string(TOUPPER PROD_${family}_MICROKERNEL_SRCS list_name)
    list(TRANSFORM ${list_name} PREPEND ${root}/ OUTPUT_VARIABLE kernels)
    list(APPEND sources ${kernels})
    # Starting emcc costs more than compiling a microkernel, so each family is compiled as one file.
    set_source_files_properties(${kernels} PROPERTIES UNITY_GROUP ${family})
  endforeach()

  add_library(xnnpack STATIC ${sources})
  set_target_properties(xnnpack PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_include_directories(xnnpack SYSTEM PUBLIC ${root}/include PRIVATE ${root}/src)
  target_compile_definitions(xnnpack PRIVATE
    XNN_LOG_LEVEL=0 XNN_ENABLE_CPUINFO=0 XNN_ENABLE_GEMM_M_SPECIALIZATION=1)
  # Some of its sources use math.h without including it.
  target_compile_options(xnnpack PRIVATE ${vector_features} -O3 -fno-math-errno -Wno-pointer-sign "SHELL:-include math.h")
  target_link_libraries(xnnpack PUBLIC pthreadpool PRIVATE fxdiv)
endblock()
