find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy, h5py and xarray")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-O1)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_support PUBLIC winnow_io winnow_armadillo Boost::unit_test_framework)

add_library(fuzz_target OBJECT fuzz/genotypes.cpp) # scripts/fuzz links it
target_link_libraries(fuzz_target PRIVATE test_support)

# One program, and a test for each file: NAME_test.cpp holds the suite and namespace NAME_tests.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER test_sources EXCLUDE REGEX "(collapsed_slab|enumeration|geweke|resampling|variational)_test")
set(oracle_sources engine/enumeration_test.cpp engine/geweke_test.cpp engine/group_geweke_test.cpp
                   engine/curve_geweke_test.cpp engine/resampling_test.cpp
                   engine/variational_test.cpp engine/collapsed_slab_test.cpp)
add_library(oracle_tests OBJECT ${oracle_sources})
target_link_libraries(oracle_tests PUBLIC test_support)
add_executable(unit_tests ${test_sources})
target_link_libraries(unit_tests PRIVATE oracle_tests test_support)
foreach(source IN LISTS test_sources oracle_sources)
  cmake_path(GET source STEM name)
  add_test(NAME ${name}s COMMAND unit_tests --run_test=${name}s)
endforeach()

set(pytest ${TEST_PYTHON} -B -m pytest -q -s -p no:cacheprovider)
include(planted_mistakes.cmake)

file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(script IN LISTS program_tests)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${pytest} ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT WINNOW=$<TARGET_FILE:winnow> COST 100)
endforeach()
# These interrupt runs at a chosen moment, or keep several ranks busy. A rank that shares its core
# with another test waits a time slice for each message.
set_tests_properties(test_output test_calibration test_error_rates test_reproducibility
                     PROPERTIES PROCESSORS 2)
