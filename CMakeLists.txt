cmake_minimum_required(VERSION 4.4)
project(winnow VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds the genetic markers behind a trait, and predicts from them")

option(WINNOW_TESTS "Build the tests" OFF)
option(WINNOW_MISTAKES "With the tests, build the planted mistakes that they must catch" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one file, which reads library headers once" ON)
option(WINNOW_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

# Includes point one way: drivers -> io -> engine -> kernels.
winnow_layer(kernels PRIVATE PkgConfig::OpenBLAS OpenMP::OpenMP_CXX)
winnow_layer(engine PUBLIC winnow_kernels fmt::fmt OpenMP::OpenMP_CXX
                    PRIVATE MPI::MPI_CXX winnow_armadillo Boost::headers)
winnow_layer(io PUBLIC winnow_engine
                PRIVATE Boost::headers hdf5::hdf5 hdf5::hdf5_hl PkgConfig::htslib PkgConfig::xxHash)
include(cmake/instruction_sets.cmake)

file(GLOB driver_sources CONFIGURE_DEPENDS drivers/*.cpp)
add_library(winnow_drivers OBJECT ${driver_sources})
target_link_libraries(winnow_drivers PUBLIC winnow_io PRIVATE CLI11::CLI11 Boost::headers)
unite_by_folder(winnow_drivers ${driver_sources})
add_executable(winnow)
target_link_libraries(winnow PRIVATE winnow_drivers)
include(cmake/packaging.cmake)

if(WINNOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
