cmake_minimum_required(VERSION 3.22)
project(RoundRobin LANGUAGES CXX)

find_package(Weir REQUIRED)

weir_add_rtl_model(round_robin BLOCK dispatch SOURCES round_robin.sv
  DESCRIPTION "Offers each invocation to the CPUs in turn")
