# The libraries, the header, a CMake package and a pkg-config file. All still work if the prefix is moved.
include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/bec")
install(TARGETS bec ${bec_libraries} EXPORT bec)
install(FILES include/bec.h TYPE INCLUDE)
install(EXPORT bec NAMESPACE bec:: FILE bec-config.cmake DESTINATION "${package_directory}")
write_basic_package_version_file(bec-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/bec-config-version.cmake" DESTINATION "${package_directory}")

file(RELATIVE_PATH includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(CONFIGURE OUTPUT bec.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@includes@

Name: bec
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Libs: -L${libdir} -lbec
Cflags: -I${includedir}
]])
install(FILES "${PROJECT_BINARY_DIR}/bec.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
