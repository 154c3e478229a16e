# Shared by the scripts in tools/ and .ci/. Everything here writes to stderr only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
env=$build/env

# install_environment FILE PREFIX: makes PREFIX hold what FILE lists.
install_environment() {
  local file=$1 prefix=$2 manager
  [[ -f $prefix/.installed && $(<"$file") == "$(<"$prefix/.installed")" ]] && return
  for manager in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" ""; do
    command -v "$manager" >/dev/null && break
  done
  if [[ -z $manager ]]; then
    echo "curepl gets its compiler and CUDA through micromamba, mamba or conda, and found none." >&2
    echo "Install one of them; micromamba is a single file and needs no root." >&2
    exit 1
  fi
  echo "curepl: installing ${file#"$root"/} in $prefix" >&2
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$manager" env create --prefix "$prefix" --file "$file" >&2 </dev/null
  cp "$file" "$prefix/.installed"
}

# build_targets TARGET...: installs and configures if needed, then brings the targets up to date.
build_targets() {
  mkdir -p "$build"
  (
    flock 9 # Two first runs at once must not build over each other.
    install_environment "$root/environment.yml" "$env"
    if [[ ! -f $build/build.ninja ]]; then
      "$env/bin/cmake" -S "$root" -B "$build" -G Ninja -DCMAKE_PREFIX_PATH="$env" \
        -DCMAKE_MAKE_PROGRAM="$env/bin/ninja" -DCMAKE_LINKER_TYPE=LLD \
        -DCMAKE_C_COMPILER="$env/bin/clang" -DCMAKE_CXX_COMPILER="$env/bin/clang++"
    fi
    if [[ $("$env/bin/ninja" -C "$build" -n "$@") != *"no work to do"* ]]; then
      "$env/bin/ninja" -C "$build" -j "$(nproc)" "$@"
    fi
  ) 9>"$build/.lock" >&2 </dev/null
}
