# Flags for all code, ours and third parties'. A target's own -O comes later on the command line and wins.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A multiply and an add fuse only where the source says so, or results would depend on the optimiser.
add_compile_options(-ffp-contract=off)

if(EMSCRIPTEN)
  set(wasm_features -msimd128 -pthread -fwasm-exceptions)
  # Only for the targets that have vector code. The others then come from the compiler's cache.
  if(FIRECREST_RELAXED_SIMD)
    set(vector_features -mrelaxed-simd)
  endif()
  add_compile_options(${wasm_features} -Oz -flto $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  # Embind does without the names of types, which would need RTTI.
  add_compile_definitions(NDEBUG EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  add_link_options(-fno-rtti)
  # emcc asks for binaryen 123. conda-forge's nearest is 121, which has every pass that we use.
  add_link_options(${wasm_features} ${vector_features} -Wno-version-check)
  if(FIRECREST_SANITIZE)
    # The rest of the core is sanitised natively, so it too comes from the cache.
    set(wasm_sanitizer -fsanitize=address -fno-lto)
    list(APPEND vector_features ${wasm_sanitizer})
    add_link_options(-fsanitize=address)
  endif()

  # ccache and clang-tidy must see the include paths themselves.
  set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES OFF)
  set(CMAKE_CXX_USE_RESPONSE_FILE_FOR_INCLUDES OFF)
else()
  add_compile_options(-g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  if(FIRECREST_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(${sanitizers})
    if(FIRECREST_LIBFUZZER)
      # Tracing comparisons makes kernels several times slower, and the mutators know the formats' numbers.
      add_compile_options(${sanitizers} -O1 -fsanitize-coverage=inline-8bit-counters,pc-table)
    else()
      # Unoptimised, because optimising instrumented code takes far longer than the tests run.
      add_compile_options(${sanitizers} -O0)
    endif()
  else()
    add_compile_options(-O1)
  endif()
endif()
