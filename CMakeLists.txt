cmake_minimum_required(VERSION 3.25)
file(READ package.json package)
string(JSON version GET "${package}" version)
project(firecrest VERSION ${version} LANGUAGES C CXX)

include(CMakeDependentOption)
option(FIRECREST_TESTS "Define the GoogleTest executable" OFF)
cmake_dependent_option(FIRECREST_SANITIZE "Use ASan and UBSan" OFF "NOT EMSCRIPTEN" OFF)
cmake_dependent_option(FIRECREST_RELAXED_SIMD "Use relaxed SIMD instructions" OFF EMSCRIPTEN OFF)

include(cmake/setup.cmake)
include(cmake/ccache.cmake)
include(cmake/code_generation.cmake)
include(cmake/third_party.cmake)

# This reaches only the targets defined from here on, which are our own.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-psabi)

add_subdirectory(core)
if(EMSCRIPTEN)
  add_subdirectory(wasm)
else()
  add_subdirectory(tools/bench)
endif()
add_subdirectory(tools/cli)
if(FIRECREST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
