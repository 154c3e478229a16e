add_custom_command(
  OUTPUT Flags.inc DEPENDS Flags.td
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen" -gen-opt-parser-defs -I "${LLVM_INCLUDE_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/Flags.td" -o Flags.inc)

add_executable(curepl CommandLine.cpp HistoryFile.cpp Main.cpp Prompt.cpp StartupFiles.cpp Flags.inc)
target_link_libraries(curepl PRIVATE curepl_session curepl_compiler curepl_executor ${LIBEDIT})
target_include_directories(curepl SYSTEM PRIVATE ${LIBEDIT_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(curepl PRIVATE CUREPL_VERSION="${PROJECT_VERSION}")
# Not position-independent: relocating Clang and LLVM would add milliseconds to every process.
target_link_options(curepl PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
set_target_properties(curepl PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  INSTALL_RPATH "$ORIGIN/../lib/curepl")

install(TARGETS curepl DESTINATION bin)
