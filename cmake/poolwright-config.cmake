# poolwright::poolwright is the shared library with the C ABI, and needs nothing else.
# poolwright::core is the static C++ library, and needs Clp and libyaml to link. Ask for it as a component:
#   find_package(poolwright REQUIRED COMPONENTS core)

find_package(Threads QUIET)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(POOLWRIGHT_CLP QUIET IMPORTED_TARGET clp)
  pkg_check_modules(POOLWRIGHT_YAML QUIET IMPORTED_TARGET yaml-0.1)
endif()
if("core" IN_LIST poolwright_FIND_COMPONENTS AND NOT (POOLWRIGHT_CLP_FOUND AND POOLWRIGHT_YAML_FOUND))
  set(poolwright_FOUND FALSE)
  set(poolwright_NOT_FOUND_MESSAGE "poolwright::core needs pkg-config, coinor-libclp-dev and libyaml-dev")
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/poolwright-targets.cmake)
