# Regular expressions. Only the compiler and the matcher that never backtracks are built.
firecrest_setup(pcre2 root)
set(pcre2_generated ${CMAKE_BINARY_DIR}/pcre2)
configure_file(${root}/src/config.h.generic ${pcre2_generated}/config.h COPYONLY)
configure_file(${root}/src/pcre2.h.generic ${pcre2_generated}/pcre2.h COPYONLY)
configure_file(${root}/src/pcre2_chartables.c.dist ${pcre2_generated}/pcre2_chartables.c COPYONLY)

set(pcre2_sources auto_possess compile context dfa_match error extuni find_bracket match_data newline ord2utf
    string_utils study tables ucd valid_utf xclass)
list(TRANSFORM pcre2_sources REPLACE ".+" "${root}/src/pcre2_\\0.c")
add_library(pcre2 STATIC ${pcre2_sources} ${pcre2_generated}/pcre2_chartables.c)
target_include_directories(pcre2 PRIVATE ${pcre2_generated} ${root}/src)
target_compile_definitions(pcre2 PRIVATE PCRE2_CODE_UNIT_WIDTH=8 HAVE_CONFIG_H HAVE_MEMMOVE SUPPORT_UNICODE)
