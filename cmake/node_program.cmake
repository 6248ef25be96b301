# Links a test program to run under Node, with the CPU backend.
function(run_under_node target)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(${target} PRIVATE firecrest_cpu)
  # main() runs on a worker, so that it can block while further workers start.
  target_link_options(${target} PRIVATE
    -O1 --profiling-funcs -sENVIRONMENT=node,worker -sNODERAWFS -sPROXY_TO_PTHREAD -sEXIT_RUNTIME -sSTACK_SIZE=1MB
    -sALLOW_MEMORY_GROWTH -Wno-pthreads-mem-growth)
  set(environment ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/node_environment.js)
  target_link_options(${target} PRIVATE --pre-js=${environment})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${environment})
  # The generated script is CommonJS, and the repository's package.json says otherwise.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/package.json [[{ "type": "commonjs" }]])
endfunction()
