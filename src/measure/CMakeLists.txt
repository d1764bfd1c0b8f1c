tickmark_layer(measure USES toolchain sim remote bound result LIBRARIES tickmark_header)
tickmark_hot_files(sweep/row.cpp search/feedback.cpp search/corpus.cpp)

# Results carry a digest of the timing rules and chip files, so that `compare` can tell when those changed.
file(GLOB_RECURSE timing_files ${PROJECT_SOURCE_DIR}/src/timing/*pp ${PROJECT_SOURCE_DIR}/targets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${timing_files})
set(timing_model "")
foreach(timing_file ${timing_files})
  file(SHA256 ${timing_file} digest)
  string(SHA256 timing_model "${timing_model}${digest}")
endforeach()
string(SUBSTRING ${timing_model} 0 12 timing_model)
set_source_files_properties(variant.cpp PROPERTIES COMPILE_DEFINITIONS TICKMARK_TIMING_MODEL="${timing_model}")
