cmake_minimum_required(VERSION 3.20)
project(layers Fortran)
add_executable(layers app/main.f90 src/prices.f90 src/rates.f90 src/tariff.f90)
