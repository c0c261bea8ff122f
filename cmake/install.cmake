include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/poolwright)

install(TARGETS poolwright poolwright_core EXPORT poolwright-targets)
install(DIRECTORY include/poolwright TYPE INCLUDE)
install(EXPORT poolwright-targets NAMESPACE poolwright:: DESTINATION ${package_dir})
write_basic_package_version_file(poolwright-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/poolwright-config.cmake ${PROJECT_BINARY_DIR}/poolwright-config-version.cmake
        DESTINATION ${package_dir})

# Paths in the .pc file are relative to it, so that the installation can be moved.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/poolwright.pc.in poolwright.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/poolwright.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
