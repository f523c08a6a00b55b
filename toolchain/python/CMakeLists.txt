# A copy of the package goes with the program, for a Python that does not have it installed.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  weir/*.py weir/*.html weir/*.css weir/*.typed)
foreach(file IN LISTS files ITEMS pyproject.toml)
  configure_file("${file}" "${WEIR_SHIPPED}/python/${file}" COPYONLY)
endforeach()
install(DIRECTORY "${WEIR_SHIPPED}/python" DESTINATION share/weir PATTERN __pycache__ EXCLUDE)
