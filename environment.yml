# What building, running and testing curepl needs. tools/run installs it in build/env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compiler and libraries
  - clang-tools=22
  - clangdev=22
  - clangxx=22
  - llvmdev=22
  - cppzmq
  - libedit
  - libxml2-devel
  - nlohmann_json
  - xeus=6
  - xeus-zmq=4
  - zlib
  - zstd
  # Without the libgcc pin Clang picks a GCC folder that has no C++ headers.
  - libgcc-devel_linux-64=14
  - libstdcxx-devel_linux-64=14
  - sysroot_linux-64=2.28
  # CUDA
  - cuda-version=13.0
  - cuda-cccl
  - cuda-profiler-api
  - cuda-crt-dev_linux-64
  - cuda-cudart-dev
  - cuda-cupti=13.0
  - cuda-nvdisasm=13.0
  - cuda-nvvm-tools
  - libcurand-dev
  - libnvfatbin-dev
  - libnvjitlink-dev=13.0
  - libnvptxcompiler-dev
  # Build and test
  - cmake
  - gtest
  - jupyter_kernel_test
  - lit
  - lld=22
  - llvm-tools=22
  - nbclient
  - ninja
  - python=3.12
  - xz
