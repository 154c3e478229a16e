#!/usr/bin/env bash
set -euo pipefail

cmake -S . -B build -G Ninja -DCUREPL_TESTS=OFF -DCMAKE_LINKER_TYPE=LLD \
  -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build --strip
cmake --install build --component licences
"$PREFIX/bin/curepl" --install-kernel --prefix "$PREFIX"
