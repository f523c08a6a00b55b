cmake_minimum_required(VERSION 3.22)
project(example_sc_main LANGUAGES CXX)

find_package(Weir REQUIRED COMPONENTS models)

add_executable(testbench testbench.cpp)
target_link_libraries(testbench PRIVATE Weir::models)

weir_add_host_program(host host.c)
