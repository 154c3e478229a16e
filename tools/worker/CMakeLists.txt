add_executable(curepl-worker Main.cpp)
target_link_libraries(curepl-worker PRIVATE curepl_compiler curepl_executor)
# Not position-independent: relocating Clang and LLVM would add milliseconds to every process.
target_link_options(curepl-worker PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
# gdb finds the code of inputs through these, in a stripped binary too.
target_link_options(curepl-worker PRIVATE "LINKER:--export-dynamic-symbol=__jit_debug_*")
set_target_properties(curepl-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
install_relocatable(curepl-worker libexec)
