file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets STATIC ${targets})
target_link_libraries(fuzz_targets PUBLIC test_support tickmark_measure tickmark_gdbserver tickmark_report)
target_precompile_headers(fuzz_targets REUSE_FROM test_support)

tickmark_tests(LIBRARIES fuzz_targets)

# Only a sanitized build can link it, but every build lists its source for the linter.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer/main.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
