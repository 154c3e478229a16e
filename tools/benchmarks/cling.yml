# The host's peer. It brings a Clang of its own, so it cannot share an environment.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cling
