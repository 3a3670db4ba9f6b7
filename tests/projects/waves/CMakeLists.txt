cmake_minimum_required(VERSION 3.18)
# No toolkit from 13.0 on can build the first of these.
set(CMAKE_CUDA_ARCHITECTURES 52 75 80 86 CACHE STRING "")
set(CMAKE_BUILD_TYPE Release)
project(waves CXX CUDA)

set(THREADS 64)
configure_file(src/settings.h.in settings.h)
add_library(shapes STATIC lib/a/shape.cu lib/b/shape.cpp)
target_include_directories(shapes PUBLIC lib ${CMAKE_BINARY_DIR})
target_compile_options(shapes PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-maxrregcount=48>)
add_executable(waves src/main.cpp)
target_link_libraries(waves shapes)
set_target_properties(shapes waves PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
