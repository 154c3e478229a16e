find_package(GTest REQUIRED)

file(GLOB unit_sources unit/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unit)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE curepl_input GTest::gtest_main)
target_link_options(unit-tests PRIVATE LINKER:--gc-sections)
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
