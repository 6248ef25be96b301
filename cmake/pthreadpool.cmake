# The thread pool. Under Emscripten it sleeps on futexes.
firecrest_setup(pthreadpool root)
add_library(pthreadpool STATIC
  ${root}/src/memory.c ${root}/src/portable-api.c ${CMAKE_CURRENT_LIST_DIR}/pthreadpool_short_spin.c)
target_include_directories(pthreadpool SYSTEM PUBLIC ${root}/include PRIVATE ${root}/src)
target_compile_definitions(pthreadpool PUBLIC PTHREADPOOL_NO_DEPRECATED_API)
target_compile_options(pthreadpool PRIVATE -O2)
target_link_libraries(pthreadpool PRIVATE fxdiv)
