"""Parameters: curepl=PATH (the built one by default), device=auto|gpu|cpu, output=FOLDER."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
build = here.parent / "build"
curepl = Path(lit_config.params.get("curepl", build / "bin/curepl")).resolve()
device = lit_config.params.get("device", "auto")
output = Path(lit_config.params.get("output", build / "test")).resolve()

config.name = "curepl"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".repl", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(output)

for variable in ("CACHE", "CONFIG", "STATE"):
    config.environment[f"XDG_{variable}_HOME"] = str(output / variable.lower())
config.environment["PYTHONPATH"] = os.pathsep.join(
    [str(here / "Inputs"), str(Path(lit.__file__).parents[1])]
)


def starts_on(choice):
    command = [curepl, f"--device={choice}"]
    run = subprocess.run(command, input=b"", env=config.environment, capture_output=True)
    return run.returncode == 0


has_gpu = starts_on("gpu")
if device == "auto":
    device = "gpu" if has_gpu else "cpu"
config.available_features.add("has-gpu" if has_gpu else "no-gpu")
config.available_features.add(f"device-{device}")
if not starts_on(device):
    lit_config.fatal(f"{curepl} does not start with --device={device}")

if importlib.util.find_spec("jupyter_kernel_test"):
    config.available_features.add("jupyter")

if shutil.which("gdb"):
    config.available_features.add("gdb")
if (build / "env/bin/nvdisasm").exists() or shutil.which("nvdisasm"):
    config.available_features.add("nvdisasm")

cmake = build / "env/bin/cmake"
if cmake.exists() and curepl.parent.parent == build:
    config.available_features.add("build-tree")

conda_compiler = build / "env/bin/clang++"
compiler = conda_compiler if conda_compiler.exists() else shutil.which("g++")
binary = shlex.quote(os.fspath(curepl))
config.substitutions += [
    ("%curepl", f"{binary} --device={device}"),
    ("%binary", binary),
    ("%cxx", shlex.quote(os.fspath(compiler))),
    ("%cmake", shlex.quote(os.fspath(cmake))),
    ("%build", shlex.quote(os.fspath(build))),
    ("%python", shlex.quote(sys.executable)),
    # Runs a command that must end with status 1, as a session with a failed input does.
    ("%fails", """sh -c '"$@"; test $? = 1' fails"""),
]
