# POOLWRIGHT_SANITIZE is what -fsanitize takes, such as `address,undefined` or `thread`.
if(POOLWRIGHT_SANITIZE)
  add_compile_options(-fsanitize=${POOLWRIGHT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${POOLWRIGHT_SANITIZE})
  # An index past a vector's size but within its capacity, or an empty optional, is otherwise not seen.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# With Clang, the build for AddressSanitizer also serves libFuzzer, which follows only the readers' branches.
if(POOLWRIGHT_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(POOLWRIGHT_FUZZ ON)
  add_compile_options(-fsanitize=fuzzer-no-link
                      -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/followed.txt)
endif()
