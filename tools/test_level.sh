#!/bin/bash
# Runs a build's tests of kernels, ops and the runtime, and then the cases. If this CPU lacks the build's level of
# x86-64, an emulated one runs them. Start it in the checkout's root.
# Usage: test_level.sh LEVEL BUILD [CASES...]
set -euo pipefail
level=$1
program=$2/tensorscope
tests=("$2"/tests/{kernels,ops,runtime}_*_test)
cases=("${@:3}")

script="status=0; for test in ${tests[*]@Q}; do \"\$test\" -silent || status=1; done;"
needed=("${tests[@]}" tests/data)
if ((${#cases[@]})); then
    script+=" ${program@Q} test ${cases[*]@Q} || status=1;"
    needed+=("$program" "${cases[@]}")
fi
script+=" exit \$status"

if [[ $level == x86-64 || $(ld.so --help) == *"$level (supported"* ]]; then
    echo "== $level, on this CPU"
    sh -c "$script"
else
    echo "== $level, emulated"
    tools/emulate_avx512.sh "$script" "${needed[@]}"
fi
