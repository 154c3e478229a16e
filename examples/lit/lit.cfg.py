# lit defines config and lit_config.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"
"""Tests kernels with no GPU. Parameters: device=cpu|gpu, output=FOLDER."""

import os

import lit.formats  # type: ignore

config.name = "kernels"
config.test_format = lit.formats.ShTest()
config.suffixes = [".repl"]
config.test_exec_root = os.path.abspath(lit_config.params.get("output", "build/lit"))

# lit hides most of the environment from tests.
for name in ("HOME", "XDG_CACHE_HOME", "CUDA_PATH", "CUDA_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# --check takes the CPU device, and fails a test whose kernel races or goes out of bounds.
on_gpu = lit_config.params.get("device") == "gpu"
flag = "--device=gpu" if on_gpu else "--check"
config.substitutions.append(("%curepl", f'curepl {flag} -I "%S"'))
