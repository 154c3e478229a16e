# libcurepl, the session as a shared library, and its CMake package.

add_library(curepl_api SHARED $<TARGET_OBJECTS:curepl_session>)
add_library(curepl::curepl ALIAS curepl_api)
target_link_libraries(curepl_api PRIVATE curepl_input)
target_include_directories(curepl_api INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(curepl_api INTERFACE cxx_std_17)
# With its own C++ library, it also loads into programs that were built with an older one.
target_link_options(curepl_api PRIVATE -static-libstdc++
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map" LINKER:--gc-sections,--as-needed)
set_target_properties(curepl_api PROPERTIES
  OUTPUT_NAME curepl EXPORT_NAME curepl SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cureplConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install_relocatable(curepl_api lib EXPORT curepl)
install(EXPORT curepl NAMESPACE curepl:: FILE cureplConfig.cmake DESTINATION lib/cmake/curepl)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cureplConfigVersion.cmake" DESTINATION lib/cmake/curepl)
foreach(header Listener Options Session)
  install(FILES "${PROJECT_SOURCE_DIR}/include/curepl/${header}.h" DESTINATION include/curepl)
endforeach()
