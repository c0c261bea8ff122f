cmake_minimum_required(VERSION 3.22)
project(poolwright VERSION 0.1.0 LANGUAGES C CXX)

option(POOLWRIGHT_BUILD_TESTS "Add the `tests` target" OFF)
option(POOLWRIGHT_WERROR "Treat compiler warnings as errors" OFF)
option(POOLWRIGHT_UNITY "Compile each folder as one file" ON)
set(POOLWRIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(SKBUILD)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/sanitizers.cmake)
include(cmake/unity.cmake)
include(cmake/warnings.cmake)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/capi/[^/]*$")
add_library(poolwright_core STATIC ${core_sources})
add_library(poolwright::core ALIAS poolwright_core)
target_compile_features(poolwright_core PUBLIC cxx_std_20)
# Fused multiply-add would make the search, and so the plan, depend on the processor.
target_compile_options(poolwright_core PRIVATE -ffp-contract=off)
target_link_libraries(poolwright_core PRIVATE
  PkgConfig::POOLWRIGHT_CLP PkgConfig::POOLWRIGHT_YAML Threads::Threads
  $<BUILD_INTERFACE:Boost::boost> $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_target_properties(poolwright_core PROPERTIES EXPORT_NAME core)
# These include third-party headers, whose names and macros must reach no other file.
poolwright_unity(poolwright_core
  src/document/json.cpp src/document/json_writer.cpp src/document/yaml.cpp src/document/yaml_writer.cpp
  src/forecast/seasonal.cpp src/plan/components.cpp src/schedule/resource_matrix.cpp
  src/support/linear_program.cpp)

set(version_script ${PROJECT_SOURCE_DIR}/src/capi/poolwright.map)
add_library(poolwright SHARED src/capi/poolwright.cpp)
add_library(poolwright::poolwright ALIAS poolwright)
target_compile_definitions(poolwright PRIVATE POOLWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(poolwright PRIVATE poolwright_core)
target_link_options(poolwright PRIVATE LINKER:--version-script=${version_script})
set_target_properties(poolwright PROPERTIES LINK_DEPENDS ${version_script})
if(NOT SKBUILD) # A wheel would hold each symbolic link as a full copy.
  set_target_properties(poolwright PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

foreach(target poolwright_core poolwright)
  poolwright_warnings(${target})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endforeach()

include(cmake/install.cmake)
if(SKBUILD)
  add_subdirectory(bindings/python)
endif()
if(POOLWRIGHT_BUILD_TESTS)
  target_compile_options(poolwright PRIVATE -g2) # abidiff reads the types of parameters from this.
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
