# Compiles a target's sources one folder at a time. Its files instantiate the same templates, so this takes a
# fraction of the time. Private names must therefore differ within a folder. The files in ARGN stay apart.
function(poolwright_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${POOLWRIGHT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
