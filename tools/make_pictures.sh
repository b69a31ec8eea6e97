#!/bin/bash
# Takes every picture in docs/images anew, from the samples: make_pictures.sh PROGRAM [PATTERN]
set -euo pipefail
program=$(readlink -f "$1")
pattern=${2:-.}
root=$(dirname "$(dirname "$(readlink -f "$0")")")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
# Paths show in the pictures, so they are kept short and the same everywhere.
cp -r "$root"/resources/samples/* "$scratch"
cd "$scratch"

# picture NAME ARG...
picture() {
    if [[ $1 =~ $pattern ]]; then
        "$program" screenshot --size 1360x860 -o "$root/docs/images/$1.png" "${@:2}"
        echo "docs/images/$1.png"
    fi
}

# changed FROM TO WEIGHT EXPRESSION: a copy of a model or checkpoint in which one weight differs
changed() {
    "$program" edit "$1" -o "$2" --set "$3=$4" >/dev/null
}

changed digits tuned conv2/kernel '@conv2/kernel + random_normal([3, 3, 8, 16], stddev=0.02, seed=1)'
changed digits overflowing hidden/kernel '@hidden/kernel * 1e38 * 3'
changed digits damaged conv2/kernel '@conv2/kernel / Cast(abs(@conv2/kernel) > 0.001, DstT=float32)'

mkdir training
last=first.ckpt
"$program" convert digits "$last" >/dev/null
for step in 100 200 300 400 500; do
    changed "$last" "training/model.ckpt-$step" hidden/kernel "@hidden/kernel * (1 + $step / 600.0)"
    last=training/model.ckpt-$step
done
changed "$last" training/model.ckpt-600 hidden/kernel '@hidden/kernel * sqrt(@hidden/kernel + 1)'
echo 'model_checkpoint_path: "model.ckpt-600"' >training/checkpoint

picture digits digits --run --view tensor --select conv2/Relu
picture overview digits --run
picture search digits --view ops --search 'op:Conv2D|MatMul' --select conv2/Conv2D --dark
picture graph digits --view graph --select conv2/Conv2D
picture find-nan overflowing --run --view debug
picture profile digits --run --view profile
picture compare-stored digits --compare tuned
picture compare-runs digits --compare tuned --click 'Run Both'
picture compare-steps training --view compare --click 'Training Steps'
picture problems damaged --view variables --select conv2/kernel --click Problems
