# The build type Sanitize, for clang: ASan, UBSan and every assertion, with the first report fatal. One tree
# serves both the tests and the fuzzers.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  set(TICKMARK_SANITIZED ON)
  add_compile_options(-gline-tables-only -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined -fuse-ld=lld)
endif()
