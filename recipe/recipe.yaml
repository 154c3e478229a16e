# Build with: rattler-build build --recipe recipe --channel conda-forge
package:
  name: curepl
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  skip: not (linux and x86_64)
  script: build.sh

requirements:
  build:
    - cmake
    - ninja
    - patchelf
  # The compiler is here too, as in environment.yml: it is the Clang that curepl links.
  host:
    - clangdev 22.*
    - clangxx 22.*
    - lld 22.*
    - llvmdev 22.*
    - libedit
    - libxml2-devel
    - nlohmann_json
    - xeus 6.*
    - xeus-zmq 4.*
    - zlib
    - zstd
    - libgcc-devel_linux-64 14.*
    - libstdcxx-devel_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cuda-version 13.0.*
    - cuda-cccl
    - cuda-crt-dev_linux-64
    - cuda-cudart-dev
    - cuda-cupti 13.0.*
    - cuda-nvvm-tools
    - libcurand-dev
    - libnvfatbin-dev
    - libnvjitlink-dev 13.0.*
    - libnvptxcompiler-dev
  run:
    - __glibc >=2.28
    - libgcc >=14
    - libstdcxx >=14
    # What user code is compiled against.
    - libgcc-devel_linux-64 14.*
    - libstdcxx-devel_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cuda-version 13.0.*
    - cuda-cccl
    - cuda-crt-dev_linux-64
    - cuda-cudart-dev
    - cuda-cupti 13.0.*
    - cuda-nvdisasm 13.0.*
    - cuda-nvvm-tools
    - cuda-profiler-api
    - libcurand-dev
  ignore_run_exports:
    # Linked statically, or not at all.
    from_package: [clangdev, clangxx, llvmdev, libxml2-devel]

tests:
  - script:
      - curepl --doctor
      - jupyter execute examples/notebooks/first-kernels.ipynb
    requirements:
      run: [nbclient]
    files:
      source: [examples/notebooks/first-kernels.ipynb]

about:
  summary: An interactive C++/CUDA interpreter and Jupyter kernel
