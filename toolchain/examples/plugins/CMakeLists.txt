cmake_minimum_required(VERSION 3.22)
project(example_plugins LANGUAGES CXX)

find_package(Weir REQUIRED)

weir_add_plugin(refreshed_memory refreshed_memory.cpp)
weir_add_plugin(accelerators crc_engine.cpp root_unit.cpp)

weir_add_handler(handler handler.c)
weir_add_host_program(host host.c)
