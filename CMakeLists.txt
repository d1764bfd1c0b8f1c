cmake_minimum_required(VERSION 3.25)
project(Tickmark VERSION 0.1.0 LANGUAGES NONE)

# The on-target header needs no host dependency, so another project can take it alone.
add_library(tickmark_header INTERFACE)
add_library(Tickmark::header ALIAS tickmark_header)
target_include_directories(tickmark_header INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

enable_language(C CXX)
include(cmake/Sanitize.cmake)
include(cmake/Layers.cmake)

foreach(layer base target program toolchain ir isa timing sim bound remote gdbserver result measure report server cli)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
