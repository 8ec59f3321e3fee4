# Each file is compiled for its own instruction set, and one is chosen at run time. They are always
# optimised, so that no inline function with wide instructions is left for the linker to share.
set_target_properties(winnow_kernels PROPERTIES UNITY_BUILD OFF)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(winnow_kernels PRIVATE kernels/packed_avx2.cpp kernels/packed_avx512.cpp)
  set_source_files_properties(kernels/packed_avx2.cpp PROPERTIES COMPILE_OPTIONS "-O3;-mavx2")
  set_source_files_properties(kernels/packed_avx512.cpp PROPERTIES COMPILE_OPTIONS
                              "-O3;-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mavx512vnni")
  # Under the sanitizers these two check only the heap, or the tests would take hours. The portable
  # kernels are the same code, with every check.
  set_property(SOURCE kernels/packed_avx2.cpp kernels/packed_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS
               "$<$<CONFIG:Sanitize>:-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope;--param=asan-stack=0>")
endif()
