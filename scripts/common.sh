# Sourced by the other scripts. Moves to the project's root, and sets HENGE_BUILD_DIR to an absolute path.
# shellcheck shell=bash
set -euo pipefail

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
HENGE_BUILD_DIR=$(realpath --canonicalize-missing "${HENGE_BUILD_DIR:-$project_root/build}")
export HENGE_BUILD_DIR
cd "$project_root"
# With paths relative to the checkout, a second checkout compiles from the first one's cache.
export CCACHE_BASEDIR=$project_root

# shellcheck disable=SC2034 # The other scripts use it.
jobs=${HENGE_JOBS:-$(nproc)}
venv=$HENGE_BUILD_DIR/venv

# Installs those of the given Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the like of these yourself: $*" >&2
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query --status "$package" 2>/dev/null) != *" ok installed"* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    --option DPkg::Lock::Timeout=300 "${missing[@]}"
}

# Installs what the build needs, and brings the build folder's Ninja files up to date. Takes options for CMake.
# shellcheck disable=SC2120 # Most callers give none.
configure() {
  local packages
  mapfile -t packages < <(grep --invert-match --extended-regexp '^(#|$)' scripts/packages.txt)
  install_packages "${packages[@]}"
  # Node.js from elsewhere brings its own npm, and conflicts with Debian's.
  command -v npm >/dev/null || install_packages nodejs npm
  cmake -S . -B "$HENGE_BUILD_DIR" -G Ninja --log-level=WARNING "$@"
}

# Makes $venv hold what scripts/requirements.txt pins.
prepare_python() {
  if cmp --silent scripts/requirements.txt "$venv/requirements.txt"; then
    return
  fi
  install_packages python3-venv
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
  cp scripts/requirements.txt "$venv/requirements.txt"
}
