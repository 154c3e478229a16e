# Lays out lib/curepl, the files that curepl reads at run time, in the build tree and when installed.

set(resources "${PROJECT_BINARY_DIR}/lib/curepl")
set(clang_headers "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")

file(MAKE_DIRECTORY "${resources}/clang")
file(CREATE_LINK "${clang_headers}" "${resources}/clang/include" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${resources}/include" SYMBOLIC)

# A built tree compiles user code against the toolkit and C++ library it was built with.
# An installed tree has neither link, and looks for its environment's or the machine's own.
file(CREATE_LINK "${CUDA_ROOT}" "${resources}/cuda" SYMBOLIC)
if(conda_environment)
  file(CREATE_LINK "${conda_environment}" "${resources}/conda" SYMBOLIC)
endif()

install(DIRECTORY "${clang_headers}" DESTINATION lib/curepl/clang)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION lib/curepl)

# User code needs it to write a mime_bundle_repr. A built tree finds it in its environment.
find_path(NLOHMANN_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
install(DIRECTORY "${NLOHMANN_INCLUDE_DIR}/nlohmann" DESTINATION lib/curepl/include)

include("${CMAKE_CURRENT_LIST_DIR}/Install.cmake")
