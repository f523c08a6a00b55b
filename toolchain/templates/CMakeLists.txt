# `project` has what all projects share. Each folder of `kinds` adds its files, and in images.cmake its part of CMakeLists.txt.
cmake_host_system_information(RESULT system QUERY DISTRIB_INFO)
set(release 12)
if(system_ID STREQUAL debian AND system_VERSION_ID)
  set(release ${system_VERSION_ID})
endif()

function(copy_folder from to)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${from}" ${from}/*)
  list(REMOVE_ITEM files images.cmake)
  foreach(file IN LISTS files)
    configure_file("${from}/${file}" "${WEIR_SHIPPED}/templates/${to}/${file}" @ONLY)
  endforeach()
endfunction()

file(GLOB kinds RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" kinds/*)
foreach(kind IN LISTS kinds)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kind}/images.cmake)
  file(READ ${kind}/images.cmake images)
  string(STRIP "${images}" images)
  set(packages)
  if(kind STREQUAL kinds/rust)
    set(packages " rustc cargo rust-src")
    if(release EQUAL 12)
      set(packages " rustc-web cargo-web rust-web-src")
    endif()
    foreach(file suite.yaml system.yaml)
      configure_file(kinds/packet/${file} "${WEIR_SHIPPED}/templates/${kind}/${file}" COPYONLY)
    endforeach()
  endif()
  copy_folder(project ${kind})
  copy_folder(${kind} ${kind})
endforeach()
copy_folder(firmware firmware)

# A copy of a firmware is its sources and its folder here. It finds Weir as a handler project does.
file(READ project/CMakeLists.txt lists)
string(REPLACE "project(handlers" "project(firmware" lists "${lists}")
string(REPLACE "@images@"
  "file(GLOB sources CONFIGURE_DEPENDS *.c *.S)\nweir_add_firmware(firmware \${sources} OPTIONS -Wall -Wextra)"
  lists "${lists}")
file(GLOB firmwares RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/firmware" firmware/*)
foreach(name IN LISTS firmwares)
  set(copy "${WEIR_SHIPPED}/templates/firmware/${name}")
  file(WRITE "${copy}/CMakeLists.txt" "${lists}")
  file(GLOB sources CONFIGURE_DEPENDS "${WEIR_FIRMWARE}/chips/${name}/*.[chS]")
  foreach(source IN LISTS sources ITEMS project/.gitignore)
    configure_file("${source}" "${copy}" COPYONLY)
  endforeach()
endforeach()

# The SeaStar's has the Portals core too, and an MPI program to check it with.
set(copy "${WEIR_SHIPPED}/templates/firmware/seastar")
string(REPLACE "file(GLOB sources CONFIGURE_DEPENDS *.c *.S)\n" [[
# The C files are compiled as one, so that calls among them can be inlined.
file(GLOB whole CONFIGURE_DEPENDS *.c portals/*.c)
list(FILTER whole EXCLUDE REGEX /whole.c$)  # of a build in this folder
list(TRANSFORM whole REPLACE ".+" "#include \"\\0\"\n")
list(JOIN whole "" whole)
file(CONFIGURE OUTPUT whole.c CONTENT "@whole@" @ONLY)
set(sources "${CMAKE_CURRENT_BINARY_DIR}/whole.c" start.S)
]] lists "${lists}")
string(REPLACE "-Wextra)"
  "-Wextra -O3 -fwhole-program)  # -Og is easier to step through\nweir_add_mpi_program(gather check/gather.c)"
  lists "${lists}")
file(WRITE "${copy}/CMakeLists.txt" "${lists}")
file(GLOB sources CONFIGURE_DEPENDS "${WEIR_FIRMWARE}/portals/core/*")
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  configure_file("${source}" "${copy}/portals/${name}" COPYONLY)
endforeach()

# So is a copy of the Linux driver.
copy_folder(driver driver)
copy_folder(../../firmware/linux/driver driver)
configure_file(project/.gitignore "${WEIR_SHIPPED}/templates/driver" COPYONLY)
file(READ project/CMakeLists.txt lists)
string(REPLACE "project(handlers" "project(driver" lists "${lists}")
string(REPLACE "@images@" [[
set(KERNEL "" CACHE PATH "The tree in which your own kernel was built; by default that of weir setup linux")
weir_add_linux_module(weir KERNEL "${KERNEL}")]] lists "${lists}")
file(WRITE "${WEIR_SHIPPED}/templates/driver/CMakeLists.txt" "${lists}")

install(DIRECTORY "${WEIR_SHIPPED}/templates" DESTINATION share/weir)
