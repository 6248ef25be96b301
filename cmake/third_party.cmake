# Targets for the third-party sources that this configuration needs.
function(add_header_library name)
  firecrest_setup(${name} root)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${root}/include)
endfunction()

add_header_library(protozero)
add_header_library(cli11)
add_header_library(nlohmann_json)

firecrest_setup(xxhash root)
add_library(xxhash INTERFACE)
target_include_directories(xxhash SYSTEM INTERFACE ${root})

include(${CMAKE_CURRENT_LIST_DIR}/pcre2.cmake)

if(EMSCRIPTEN)
  add_header_library(fxdiv)
  include(${CMAKE_CURRENT_LIST_DIR}/pthreadpool.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/xnnpack.cmake)
endif()

if(FIRECREST_TESTS)
  firecrest_setup(googletest root)
  add_library(googletest STATIC EXCLUDE_FROM_ALL
    ${root}/googletest/src/gtest-all.cc ${root}/googlemock/src/gmock-all.cc ${root}/googlemock/src/gmock_main.cc)
  target_include_directories(googletest SYSTEM
    PUBLIC ${root}/googletest/include ${root}/googlemock/include
    PRIVATE ${root}/googletest ${root}/googlemock)
  target_compile_options(googletest PRIVATE -O0 -fno-lto)
endif()
