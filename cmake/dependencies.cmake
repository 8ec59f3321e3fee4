set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(htslib REQUIRED IMPORTED_TARGET htslib)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
find_path(ARMADILLO_INCLUDE_DIR armadillo REQUIRED)

# Armadillo calls OpenBLAS directly, and starts no threads of its own.
add_library(winnow_armadillo INTERFACE)
target_include_directories(winnow_armadillo SYSTEM INTERFACE ${ARMADILLO_INCLUDE_DIR})
target_compile_definitions(winnow_armadillo INTERFACE ARMA_DONT_USE_WRAPPER ARMA_DONT_USE_OPENMP
                           ARMA_DONT_USE_HDF5 ARMA_DONT_USE_SUPERLU ARMA_DONT_USE_ARPACK)
target_link_libraries(winnow_armadillo INTERFACE PkgConfig::OpenBLAS)
