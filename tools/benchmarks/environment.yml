# The CPU device's peers.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - numpy
  - pocl
  - pyopencl
  - python=3.12
