add_custom_command(
  OUTPUT Flags.inc DEPENDS Flags.td
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen" -gen-opt-parser-defs -I "${LLVM_INCLUDE_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/Flags.td" -o Flags.inc)

# The notebook kernel takes the same flags and start-up files.
add_library(curepl_flags STATIC CommandLine.cpp StartupFiles.cpp Flags.inc)
target_link_libraries(curepl_flags PUBLIC curepl_support)
target_include_directories(curepl_flags PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(curepl_flags SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(curepl_flags PUBLIC CUREPL_VERSION="${PROJECT_VERSION}")

add_executable(curepl HistoryFile.cpp KernelSpec.cpp Main.cpp Pipe.cpp Prompt.cpp
               doctor/Doctor.cpp doctor/Files.cpp doctor/Gpu.cpp doctor/Headers.cpp doctor/Toolkit.cpp doctor/Trial.cpp)
target_link_libraries(curepl PRIVATE curepl_flags curepl_session cuda_headers ${LIBEDIT})
target_include_directories(curepl SYSTEM PRIVATE ${LIBEDIT_INCLUDE_DIR})
target_link_options(curepl PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
add_dependencies(curepl curepl-worker)
set_target_properties(curepl PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install_relocatable(curepl bin)
