set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The build tree is laid out like an installation, so programs find their data by one rule.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tickmark)
foreach(folder targets runtime include examples)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/tickmark/${folder} SYMBOLIC)
endforeach()

# Parsing these is most of the time that a small file takes to compile.
set(common_headers <algorithm> <any> <array> <chrono> <filesystem> <functional> <map> <memory> <optional> <set>
  <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)

# Optimises these files fully, which rules out the precompiled headers.
function(tickmark_hot_files)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# Makes this folder the library tickmark_<name>. It can include only the headers of the layers that it
# USES, which is how the build enforces the arrows of docs/architecture.md.
# Without a build type, HOT layers get -O2 and the rest -O1, which compiles much faster.
function(tickmark_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "HOT" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  list(TRANSFORM layer_USES PREPEND tickmark_)

  add_library(tickmark_${name} STATIC ${sources} ${CMAKE_CURRENT_LIST_FILE})
  set_target_properties(tickmark_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(tickmark_${name} PUBLIC ${view})
  target_link_libraries(tickmark_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})
  if(NOT CMAKE_BUILD_TYPE)
    target_compile_options(tickmark_${name} PRIVATE $<IF:$<BOOL:${layer_HOT}>,-O2,-O1>)
  elseif(TICKMARK_SANITIZED)
    # Tracing comparisons helps a fuzzer through a parser, but would only slow the engines down.
    target_compile_options(tickmark_${name} PRIVATE -O1 -fsanitize=fuzzer-no-link
                           $<$<BOOL:${layer_HOT}>:-fno-sanitize-coverage=trace-cmp,indirect-calls>)
  endif()
  if(name STREQUAL base)
    target_precompile_headers(tickmark_base PRIVATE ${common_headers})
  elseif(NOT layer_HOT OR TICKMARK_SANITIZED)
    target_precompile_headers(tickmark_${name} REUSE_FROM tickmark_base)
  endif()
endfunction()
