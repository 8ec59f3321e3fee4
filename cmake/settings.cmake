if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds would make results depend on the instruction set. The other two flags let
# loops with square roots and comparisons vectorise, and change no value.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra)
if(WINNOW_WERROR)
  add_compile_options(-Werror)
endif()
add_compile_definitions(WINNOW_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# Makes the library winnow_FOLDER from a folder's sources. Other arguments are its links.
function(winnow_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_avx[0-9]+\\.cpp$")
  add_library(winnow_${folder} STATIC ${sources})
  target_link_libraries(winnow_${folder} ${ARGN})
  unite_by_folder(winnow_${folder} ${sources})
endfunction()
