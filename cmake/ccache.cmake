# Compiles through ccache, with one store for all checkouts and build folders.
block(PROPAGATE CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER)
  firecrest_setup(ccache ccache)
  firecrest_setup(cache cache)

  # ccache makes paths under the base relative to the build folder. Builds inside a checkout then match those
  # of other checkouts; builds outside keep absolute source paths and match each other, wherever they are.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${PROJECT_BINARY_DIR} inside_checkout)
  if(inside_checkout)
    set(base ${PROJECT_SOURCE_DIR})
  else()
    set(base ${PROJECT_BINARY_DIR})
  endif()

  # Depend mode spares a miss its extra run of the preprocessor.
  set(settings CCACHE_DIR=${cache}/ccache CCACHE_BASEDIR=${base} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1)
  if(EMSCRIPTEN)
    # emcc is a script whose date and size say nothing about the compiler behind it.
    list(APPEND settings CCACHE_COMPILERTYPE=clang
         CCACHE_COMPILERCHECK=string:${EMSCRIPTEN_VERSION}-${CMAKE_CXX_COMPILER_VERSION})
  endif()

  if(ccache)
    set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env ${settings} ${ccache})
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
  endif()
endblock()
