# Natively, every test but the CPU backend's. In WebAssembly, the tests of the code that uses its SIMD.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} core/*_test.cpp)
set(FIRECREST_TEST_FILES "" CACHE STRING "A regular expression that picks the test files, for a quicker build")
if(FIRECREST_TEST_FILES)
  list(FILTER tests INCLUDE REGEX ${FIRECREST_TEST_FILES})
elseif(EMSCRIPTEN)
  # A family's own test file may hold the tests of its steps too.
  foreach(test ${tests})
    file(STRINGS ${test} sections REGEX "^#ifdef __EMSCRIPTEN__")
    if(NOT sections AND NOT test MATCHES "^core/(cpu|kernels)/")
      list(REMOVE_ITEM tests ${test})
    endif()
  endforeach()
endif()
if(NOT EMSCRIPTEN)
  list(FILTER tests EXCLUDE REGEX ^core/cpu/)
endif()

add_executable(firecrest_tests ${tests} ${support})
target_link_libraries(firecrest_tests PRIVATE firecrest_runtime firecrest_format firecrest_gradients googletest)
# Test bodies are long to compile and quick to run.
target_compile_options(firecrest_tests PRIVATE -O0 -fno-lto)

if(EMSCRIPTEN)
  include(${PROJECT_SOURCE_DIR}/cmake/node_program.cmake)
  run_under_node(firecrest_tests)
  if(FIRECREST_RELAXED_SIMD)
    firecrest_setup(modern-node node)
  else()
    set(node ${FIRECREST_NODE})
  endif()
endif()

# Under the sanitizers the tests take minutes, so they are dealt out to processes that run side by side.
if(FIRECREST_SANITIZE)
  set(shards 4)
else()
  set(shards 1)
endif()
math(EXPR last_shard "${shards} - 1")
foreach(shard RANGE ${last_shard})
  add_test(NAME googletest_${shard} COMMAND ${node} $<TARGET_FILE:firecrest_tests> --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(googletest_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard}")
endforeach()

add_subdirectory(fuzz)
