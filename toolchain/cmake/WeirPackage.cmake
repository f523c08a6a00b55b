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

install(DIRECTORY toolchain/examples DESTINATION share/weir PATTERN build EXCLUDE)

# The manual's links to headers and examples follow them to their places in the prefix.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" docs/*.md handlers/*.md)
foreach(page IN LISTS pages)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  string(REGEX REPLACE "\\./firmware/[a-z/]+/include" "./../../weir/include" text "${text}")
  string(REPLACE "../toolchain/examples" "../../../weir/examples" text "${text}")
  file(WRITE "${PROJECT_BINARY_DIR}/manual/${page}" "${text}")
  get_filename_component(folder "${page}" DIRECTORY)
  install(FILES "${PROJECT_BINARY_DIR}/manual/${page}" DESTINATION "share/doc/weir/${folder}")
endforeach()
install(FILES README.md CHANGELOG.md DESTINATION share/doc/weir)
install(FILES docs/report.png DESTINATION share/doc/weir/docs)

# So that genhtml can show the coverage of the shipped images.
file(MAKE_DIRECTORY "${WEIR_SHIPPED}/sources")
foreach(folder firmware handlers)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${WEIR_SHIPPED}/sources/${folder}" SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/weir/sources FILES_MATCHING PATTERN "*.[chS]" PATTERN cxx.cpp)
endforeach()
