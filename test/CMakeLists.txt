find_package(GTest REQUIRED)

# The parsers once more, under the sanitizers, for the unit tests and the fuzzers.
set(lib "${PROJECT_SOURCE_DIR}/lib")
file(GLOB parser_sources "${lib}/input/*.cpp" "${lib}/cpu/ptx/*.cpp")
file(GLOB unit_sources unit/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unit)
add_library(sanitized_parsers STATIC ${parser_sources} "${lib}/session/Verifier.cpp")
target_link_libraries(sanitized_parsers PUBLIC curepl_support)
set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
# LLVM's containers check their bounds only without NDEBUG.
target_compile_options(sanitized_parsers PUBLIC ${sanitizers} -O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_link_options(sanitized_parsers PUBLIC ${sanitizers} LINKER:--gc-sections)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")

add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE sanitized_parsers GTest::gtest_main)

foreach(parser Chunking Commands Messages Ptx)
  string(TOLOWER "fuzz-${parser}" fuzzer)
  add_executable(${fuzzer} fuzz/${parser}.cpp)
  target_link_libraries(${fuzzer} PRIVATE sanitized_parsers -fsanitize=fuzzer)
endforeach()
