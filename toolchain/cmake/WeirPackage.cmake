# What find_package(Weir) reads. It finds everything from its own place, so the build folder serves as a prefix too.

include(CMakePackageConfigHelpers)

set(package "${PROJECT_BINARY_DIR}/lib/cmake/Weir")
file(GLOB modules CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/package/*.cmake" "${CMAKE_CURRENT_LIST_DIR}/WeirRtl.cmake")
foreach(module IN LISTS modules)
  get_filename_component(name "${module}" NAME)
  configure_file("${module}" "${package}/${name}" COPYONLY)
endforeach()
write_basic_package_version_file("${package}/WeirConfigVersion.cmake" COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY "${package}" DESTINATION lib/cmake)

install(DIRECTORY examples DESTINATION share/weir PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/weir)
install(FILES README.md DESTINATION share/doc/weir)
