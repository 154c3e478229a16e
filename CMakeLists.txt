cmake_minimum_required(VERSION 3.24)
project(curepl VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
option(CUREPL_TESTS "Build the tests" ON)

include(cmake/Dependencies.cmake)
include(cmake/Resources.cmake)

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)

add_subdirectory(lib)
add_subdirectory(tools/worker)
add_subdirectory(tools/curepl)
add_subdirectory(tools/kernel)
if(CUREPL_TESTS)
  add_subdirectory(test)
  # Built here too, for the linters.
  add_executable(embedding-example EXCLUDE_FROM_ALL examples/embedding/Tune.cpp)
  target_link_libraries(embedding-example PRIVATE curepl::curepl)
endif()
