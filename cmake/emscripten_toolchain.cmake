# Emscripten's own toolchain file, from wherever set-up finds or installs it.
if(NOT FIRECREST_EMSCRIPTEN)
  include(${CMAKE_CURRENT_LIST_DIR}/setup.cmake)
  firecrest_setup(emscripten FIRECREST_EMSCRIPTEN)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES FIRECREST_EMSCRIPTEN)
include(${FIRECREST_EMSCRIPTEN}/cmake/Modules/Platform/Emscripten.cmake)
