# The Python linters. .ci/run installs them in build/lint-env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy
  - python=3.12
  - ruff
