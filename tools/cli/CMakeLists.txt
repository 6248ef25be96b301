file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(firecrest_cli ${sources})
target_link_libraries(firecrest_cli PRIVATE firecrest_runtime cli11)
target_compile_definitions(firecrest_cli PRIVATE FIRECREST_VERSION="${PROJECT_VERSION}")
set_target_properties(firecrest_cli PROPERTIES
  OUTPUT_NAME firecrest RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
