find_package(doctest CONFIG REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(unit_tests main.cpp ${unit_sources})
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
# Tests are compiled without optimisation, and with doctest's lighter assertions, to keep the build short.
target_compile_options(unit_tests PRIVATE -O0)
set_source_files_properties(support/ruled_world.cpp support/ruled_search.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(unit_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS POOLWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE poolwright::core doctest::doctest)
# The linker keeps the first copy of a template, so the library's optimised ones come before the tests'.
target_link_options(unit_tests PRIVATE
  LINKER:--whole-archive,$<TARGET_FILE:poolwright_core>,--no-whole-archive)
poolwright_unity(unit_tests main.cpp)

# Compiles only if no two headers define one name. The linker would merge the two without a word.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/src/*.hpp)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
target_sources(unit_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)

add_executable(c_abi_test capi/c_abi_test.c)
set_target_properties(c_abi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(c_abi_test PRIVATE poolwright::poolwright)
if(POOLWRIGHT_SANITIZE) # The library needs the sanitizers' C++ runtime.
  set_target_properties(c_abi_test PROPERTIES LINKER_LANGUAGE CXX)
endif()

foreach(name no_memory threads)
  add_executable(${name}_test capi/${name}.cpp)
  target_compile_features(${name}_test PRIVATE cxx_std_20)
  target_compile_definitions(${name}_test PRIVATE POOLWRIGHT_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
  target_link_libraries(${name}_test PRIVATE poolwright::poolwright Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# The examples are built here too, so that they get the same warnings and lint.
add_executable(example_c ${PROJECT_SOURCE_DIR}/examples/c/plan.c)
target_link_libraries(example_c PRIVATE poolwright::poolwright)
add_executable(example_cpp ${PROJECT_SOURCE_DIR}/examples/cpp/plan.cpp)
target_link_libraries(example_cpp PRIVATE poolwright::core)

# For tests/python/test_languages.py.
add_executable(verbs_c parity/verbs.c)
target_link_libraries(verbs_c PRIVATE poolwright::poolwright)
add_executable(verbs_cpp parity/verbs.cpp)
target_link_libraries(verbs_cpp PRIVATE poolwright::core)

add_custom_target(tests)
foreach(target unit_tests c_abi_test no_memory_test threads_test example_c example_cpp verbs_c verbs_cpp)
  poolwright_warnings(${target})
  add_dependencies(tests ${target})
endforeach()

add_custom_target(sanitized)
add_dependencies(sanitized unit_tests c_abi_test no_memory_test threads_test)
add_subdirectory(fuzz)
