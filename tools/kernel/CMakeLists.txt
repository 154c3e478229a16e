# A program of its own, so that curepl does not load ZeroMQ and OpenSSL at every start.
add_executable(curepl-kernel CellOutput.cpp History.cpp Interrupter.cpp Kernel.cpp Main.cpp
               Server.cpp ShellLoop.cpp)
target_link_libraries(curepl-kernel PRIVATE curepl::curepl curepl_flags xeus-zmq)
target_link_options(curepl-kernel PRIVATE LINKER:--gc-sections,--as-needed)
set_target_properties(curepl-kernel PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install_relocatable(curepl-kernel bin)
