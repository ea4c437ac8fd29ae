cmake_minimum_required(VERSION 3.25)
project(integrate Fortran)
find_package(OpenMP REQUIRED)
set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)

add_library(quadrature src/quadrature.f90)
target_link_libraries(quadrature PUBLIC OpenMP::OpenMP_Fortran)
target_include_directories(quadrature PUBLIC ${CMAKE_Fortran_MODULE_DIRECTORY})

add_executable(integrate app/main.f90)
target_link_libraries(integrate quadrature)
