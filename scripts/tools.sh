# shellcheck shell=bash
# Sourced by the other scripts: installs the tools that they need, and moves to the project's root.
# It needs Debian, and micromamba for conda-forge. `cargo test` needs none of this.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/eggladder-tools

need_debian() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}"
}

# Puts conda-forge packages, given as NAME=VERSION, on the PATH.
need_conda() {
  local package prefix
  for package in "$@"; do
    prefix=$TOOLS/${package/=/-}
    if [[ ! -e $prefix/.ready ]]; then
      command -v micromamba >/dev/null || { echo "install micromamba, to get $package" >&2; return 1; }
      rm -rf "$prefix"
      micromamba create -qy -p "$prefix" -c conda-forge "$package"
      touch "$prefix/.ready"
    fi
    PATH=$prefix/bin:$PATH
  done
}

# Puts a Python with the requirements and the generated stubs on the PATH.
need_python() {
  if ! cmp -s scripts/requirements.txt "$TOOLS/python/requirements.txt"; then
    python3 -c 'import ensurepip' 2>/dev/null || need_debian python3-venv
    python3 -m venv --clear "$TOOLS/python"
    "$TOOLS/python/bin/pip" install -qr scripts/requirements.txt
    cp scripts/requirements.txt "$TOOLS/python"
  fi
  PATH=$TOOLS/python/bin:$PATH
  export PYTHONPATH=$PWD/target/python
  mkdir -p "$PYTHONPATH"
  python3 -m grpc_tools.protoc -I proto --{python,pyi,grpc_python}_out="$PYTHONPATH" \
    --mypy_grpc_out="quiet:$PYTHONPATH" proto/eggladder/v1/*.proto
}

# Puts the release binary on the PATH.
need_eggladder() {
  cargo build --release --locked
  PATH=$(realpath "${CARGO_TARGET_DIR:-target}/release"):$PATH
}

# A folder, and any background jobs, that end with the script.
SCRATCH=$(mktemp -d)
clean_up() {
  exec 2>/dev/null # Or bash reports each job that it kills.
  local job
  for job in $(jobs -p); do kill -KILL "$job" || true; done
  wait
  rm -rf "$SCRATCH" || true # A tool that is still tidying up must not fail the check.
}
trap clean_up EXIT

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Retries a command for up to a minute.
eventually() {
  for _ in {1..300}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.2
  done
  "$@"
}

# Starts a server, and sets ADDRESS and METRICS.
start_server() {
  ADDRESS=127.0.0.1:$(free_port) METRICS=127.0.0.1:$(free_port)
  eggladder serve --listen "$ADDRESS" --metrics-listen "$METRICS" --log-level warn &
  eventually eggladder health --server "$ADDRESS"
}
