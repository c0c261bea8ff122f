find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

Python_add_library(_core MODULE WITH_SOABI core.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_link_libraries(_core PRIVATE poolwright::poolwright pybind11::headers)
set_target_properties(_core PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/lib")
poolwright_warnings(_core)
install(TARGETS _core DESTINATION .)
