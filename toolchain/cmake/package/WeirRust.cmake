# Handlers in Rust. Cargo builds a static library, and `weir cc` links it.

# Sets `rustc` to the first on PATH that can build for <target>, and `rust_sources` if it must compile `core` for that.
function(_weir_find_rustc target)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  foreach(folder IN LISTS folders)
    execute_process(COMMAND "${folder}/rustc" --print sysroot WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failed)
    if(failed OR NOT EXISTS "${folder}/cargo")
      continue()
    endif()
    set(rustc "${folder}/rustc" PARENT_SCOPE)
    set(rust_sources "" PARENT_SCOPE)
    if(EXISTS "${sysroot}/lib/rustlib/${target}")
      return()
    elseif(EXISTS "${sysroot}/lib/rustlib/src/rust/library/core")
      set(rust_sources "${sysroot}/lib/rustlib/src/rust/library" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "No Rust on PATH can build for ${target}. With rustup, run `rustup target add ${target}`. "
    "On Debian 12, install rustc-web, cargo-web and rust-web-src, and on later releases rustc, cargo and rust-src.")
endfunction()

# Debian has no Rust libraries for bare RISC-V, so this compiles them from `rust_sources` into <sysroot>.
function(_weir_add_rust_sysroot sysroot target)
  set(folder "${sysroot}/lib/rustlib/${target}/lib")
  file(STRINGS "${rust_sources}/core/Cargo.toml" edition REGEX "^edition")
  string(REGEX MATCH "[0-9]+" edition "${edition}")
  # Without frame pointers, the functions that panic keep no return address, and a report would end at them.
  set(compile ${CMAKE_COMMAND} -E env RUSTC_BOOTSTRAP=1 "${rustc}" --target ${target} --sysroot "${sysroot}"
    --edition ${edition} --crate-type rlib -O -g -Cforce-frame-pointers --cap-lints allow -Zforce-unstable-if-unmarked
    --out-dir "${folder}")
  add_custom_command(OUTPUT "${folder}/liballoc.rlib"
    COMMAND ${compile} --crate-name core "${rust_sources}/core/src/lib.rs"
    COMMAND ${compile} --crate-name compiler_builtins "${WEIR_PREFIX}/share/weir/rust/compiler_builtins.rs"
    COMMAND ${compile} --crate-name alloc "${rust_sources}/alloc/src/lib.rs"
    DEPENDS "${rustc}" "${rust_sources}/core/src/lib.rs" COMMENT "Compiling Rust's core and alloc for RISC-V" VERBATIM)
  add_custom_target(weir_rust_sysroot DEPENDS "${folder}/liballoc.rlib")
endfunction()

# weir_add_rust_handler(<name> <folder> [<argument of weir_add_handler>...])
#
# Makes <name>.elf of the crate in that folder, which must be a `staticlib` called <name>. The crate finds Weir's through
# the link .weir-crate, which this makes.
function(weir_add_rust_handler name crate)
  set(target riscv32imac-unknown-none-elf)
  set(shipped "${WEIR_PREFIX}/share/weir/rust")
  get_filename_component(crate "${crate}" ABSOLUTE)
  file(CREATE_LINK "${shipped}" "${crate}/.weir-crate" SYMBOLIC)
  _weir_find_rustc(${target})
  cmake_path(REPLACE_FILENAME rustc cargo OUTPUT_VARIABLE cargo)

  set(built "${CMAKE_CURRENT_BINARY_DIR}/cargo")
  set(library "${built}/${target}/release/lib${name}.a")
  set(sysroot "${CMAKE_BINARY_DIR}/rust_sysroot")
  set(options)
  if(rust_sources)
    set(options --config "target.${target}.rustflags = ['--sysroot', \"${sysroot}\"]")
  endif()
  add_custom_target(${name}_crate BYPRODUCTS "${library}" WORKING_DIRECTORY "${crate}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env "RUSTC=${rustc}" "${cargo}" build --release --target ${target} --target-dir "${built}"
      ${options})
  if(rust_sources)
    if(NOT TARGET weir_rust_sysroot)
      _weir_add_rust_sysroot("${sysroot}" ${target})
    endif()
    add_dependencies(${name}_crate weir_rust_sysroot)
  endif()
  weir_add_handler(${name} "${shipped}/exports.c" "${library}" ${ARGN})
  add_dependencies(${name} ${name}_crate)
endfunction()
