# Finds Clang, LLVM, the CUDA toolkit, libedit and xeus.

find_package(LLVM 22.1 REQUIRED CONFIG)
find_package(Clang REQUIRED CONFIG HINTS "${LLVM_DIR}/../clang")

# The conda environment that the dependencies come from; empty if they are the system's.
set(conda_environment "")
if(EXISTS "${LLVM_INSTALL_PREFIX}/conda-meta")
  file(REAL_PATH "${LLVM_INSTALL_PREFIX}" conda_environment)
endif()

# Clang and LLVM are linked statically: every process starts sooner and the package needs neither.
# Their CMake targets pull in the shared libLLVM, so the archives are named here.
function(llvm_config result)
  execute_process(COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-config" --link-static ${ARGN}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()
llvm_config(llvm_archives --libfiles x86 nvptx orcjit linker passes option coverage lto frontenddriver
            frontendhlsl frontendopenmp windowsdriver debuginfodwarf)
llvm_config(llvm_system_libraries --system-libs)
set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema Analysis
    AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Support Lex Basic DependencyScanning)
list(TRANSFORM clang_archives REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")

add_library(clang_and_llvm INTERFACE)
target_include_directories(clang_and_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_directories(clang_and_llvm INTERFACE ${LLVM_LIBRARY_DIR})
target_link_libraries(clang_and_llvm INTERFACE
  -Wl,--start-group ${clang_archives} ${llvm_archives} -Wl,--end-group ${llvm_system_libraries})

# FindCUDAToolkit insists on nvcc, which curepl does not need.
find_path(CUDA_ROOT nvvm/libdevice/libdevice.10.bc REQUIRED
          HINTS ${CMAKE_PREFIX_PATH} ENV CUDA_PATH PATHS /usr/local/cuda)
set(cuda_hints HINTS "${CUDA_ROOT}/targets/x86_64-linux" "${CUDA_ROOT}" NO_DEFAULT_PATH)
find_path(CUDA_INCLUDE_DIR cuda_runtime_api.h REQUIRED PATH_SUFFIXES include ${cuda_hints})
find_library(NVFATBIN nvfatbin REQUIRED PATH_SUFFIXES lib lib64 ${cuda_hints})
find_library(NVPTXCOMPILER nvptxcompiler_static REQUIRED PATH_SUFFIXES lib lib64 ${cuda_hints})

add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDA_INCLUDE_DIR})

find_path(LIBEDIT_INCLUDE_DIR histedit.h REQUIRED)
find_library(LIBEDIT edit REQUIRED)

find_package(xeus-zmq 4 REQUIRED CONFIG)
