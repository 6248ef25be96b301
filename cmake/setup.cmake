# Sets `variable` to the path of a tool or a source, which tools/setup fetches first if it must.
function(firecrest_setup name variable)
  find_program(FIRECREST_NODE node REQUIRED)
  set(setup ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/setup)
  execute_process(
    COMMAND ${FIRECREST_NODE} ${setup}/main.mjs ${name}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${setup}/sources.json)
  set(${variable} "${path}" PARENT_SCOPE)
endfunction()
