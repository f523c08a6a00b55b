# A plugin with a model called "faulty" for each kind of slot, which the system tests load.

add_library(faulty_models MODULE faulty_models.cpp)
set_target_properties(faulty_models PROPERTIES PREFIX "")
target_include_directories(faulty_models PRIVATE "${PROJECT_BINARY_DIR}/include")
target_link_libraries(faulty_models PRIVATE weir_flags)
target_compile_options(faulty_models PRIVATE -O0)
