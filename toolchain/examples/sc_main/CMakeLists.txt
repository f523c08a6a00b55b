cmake_minimum_required(VERSION 3.22)
project(example_sc_main LANGUAGES CXX)

find_package(Weir REQUIRED COMPONENTS models)

foreach(program testbench monitor)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE Weir::models)
endforeach()

weir_add_host_program(host host.c)
