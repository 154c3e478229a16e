# curepl_library(NAME FOLDER... [USES LIBRARY...]): a library of the sources in the folders.
function(curepl_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${name} PUBLIC ${arg_USES})
  # Adding or removing a source changes its folder, which configures again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
endfunction()

curepl_library(curepl_support support protocol USES clang_and_llvm)
curepl_library(curepl_input input USES curepl_support)
curepl_library(curepl_session session USES curepl_input)
curepl_library(curepl_frontend compiler/frontend USES curepl_support)
curepl_library(curepl_compiler compiler compiler/ir compiler/host compiler/device
               USES curepl_frontend cuda_headers ${NVPTXCOMPILER} ${NVFATBIN})
curepl_library(curepl_cpu_core cpu/ptx cpu/flow cpu/run cpu/check cpu/grid
               USES curepl_support cuda_headers)
curepl_library(curepl_cpu_emit cpu/emit USES curepl_cpu_core)
curepl_library(curepl_cpu cpu cpu/api USES curepl_cpu_emit)
curepl_library(curepl_executor executor executor/jit executor/faults executor/cuda executor/output
               executor/display USES curepl_cpu)

# StandbyAssembler.cpp waits in fopen.
target_link_options(curepl_compiler INTERFACE "LINKER:--wrap=fopen"
                    "LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/compiler/device/AssemblerConstructors.ld")

# wrap_clang(MACRO SYMBOL): NvccRules.cpp stands in front of that function of Clang's.
function(wrap_clang macro symbol)
  set_property(SOURCE compiler/frontend/NvccRules.cpp APPEND
               PROPERTY COMPILE_DEFINITIONS ${macro}="${symbol}")
  target_link_options(curepl_frontend INTERFACE "LINKER:--wrap=${symbol}")
endfunction()
wrap_clang(CHECK_INITIALISER _ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE)
wrap_clang(CONFIGURE_LAUNCH
  _ZN5clang8SemaCUDA19ActOnExecConfigExprEPNS_5ScopeENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES3_)
wrap_clang(BUILD_ASSEMBLY
  _ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_14IdentifierInfoEN4llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_jS1_)

# These headers are most of what each file compiles.
target_precompile_headers(curepl_frontend PRIVATE <clang/Sema/Sema.h> <llvm/IR/Module.h>)
target_precompile_headers(curepl_compiler PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
target_precompile_headers(curepl_cpu_emit REUSE_FROM curepl_compiler)

add_subdirectory(api)
