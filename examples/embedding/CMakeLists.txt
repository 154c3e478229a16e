# cmake -S . -B build -DCMAKE_PREFIX_PATH=FOLDER_OF_CUREPL && cmake --build build
cmake_minimum_required(VERSION 3.24)
project(tune LANGUAGES CXX)

find_package(curepl 0.1 REQUIRED)
add_executable(tune Tune.cpp)
target_link_libraries(tune PRIVATE curepl::curepl)
