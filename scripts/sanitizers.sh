# Sourced by scripts/sanitize and scripts/fuzz, after common.sh.
# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets them.

# Usage: build_sanitized address|thread TARGET...
# Builds in a folder beside the usual one, and makes that HENGE_BUILD_DIR.
build_sanitized() {
  install_packages clang-19 libclang-rt-19-dev llvm-19
  HENGE_BUILD_DIR+=-$1
  configure -DCMAKE_BUILD_TYPE=Sanitize -DHENGE_SANITIZE="$1" -DCMAKE_C_COMPILER=clang-19 \
    -DCMAKE_CXX_COMPILER=clang++-19
  cmake --build "$HENGE_BUILD_DIR" --parallel "$jobs" --target "${@:2}"
}

export ASAN_OPTIONS=detect_stack_use_after_return=1:check_initialization_order=1:handle_abort=1
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
