# Objects, and no archive, so that small_memory.cpp is linked before the core's own Buffer.
set(cli ${PROJECT_SOURCE_DIR}/tools/cli)
add_library(firecrest_fuzzing OBJECT EXCLUDE_FROM_ALL
  model_use.cpp small_memory.cpp targets.cpp ${cli}/cast_tensor.cpp ${cli}/npy.cpp ${cli}/text.cpp
  byte_mutation.cpp crest_mutation.cpp dice.cpp onnx_mutation.cpp proto_tree.cpp)
target_link_libraries(firecrest_fuzzing PUBLIC firecrest_runtime firecrest_format nlohmann_json)

add_executable(firecrest_replay replay_main.cpp)
target_link_libraries(firecrest_replay PRIVATE firecrest_fuzzing)
if(EMSCRIPTEN)
  set_source_files_properties(small_memory.cpp PROPERTIES COMPILE_OPTIONS "${wasm_sanitizer}")
  run_under_node(firecrest_replay)
  return()
endif()

# Every native preset defines it, so that clang-tidy finds its flags, but only one can link it.
add_executable(firecrest_fuzz libfuzzer_main.cpp)
target_link_libraries(firecrest_fuzz PRIVATE firecrest_fuzzing)
target_link_options(firecrest_fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(firecrest_fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

add_dependencies(firecrest_tests firecrest_replay)
foreach(target onnx crest npy)
  add_test(NAME replay_${target} COMMAND firecrest_replay ${target} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${target})
endforeach()
