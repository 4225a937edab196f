#!/usr/bin/env bash
# Times each command cold and warm, and some at ten times their usual size. It needs root, to empty
# the page cache, and a checkout in which ./clinic test has built everything.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CLINIC_WORK=$scratch/work CLINIC_COURSE='' TIMEFORMAT=%R

seconds() { { time "$root/clinic" "$@" >log 2>&1; } 2>&1 || { cat log >&2 && false; }; }

# Each run has an empty directory for what it makes.
row() {
  local cold warm
  rm -rf out && mkdir out && sync && echo 3 >/proc/sys/vm/drop_caches
  cold=$(seconds "$@")
  rm -rf out && mkdir out
  warm=$(seconds "$@")
  printf '%-60s%8s%8s\n' "$*" "$cold" "$warm"
}

# An IDX data set of noise, in a directory that is named for its number of images.
make_images() {
  local count
  count=$(printf '%08x' "$1" | sed 's/../\\x&/g')
  mkdir "$1"
  { printf '\0\0\x08\x03%b\0\0\0\x1c\0\0\0\x1c' "$count" && head -c $(($1 * 784)) /dev/urandom; } >"$1/images-idx3-ubyte"
  { printf '\0\0\x08\x01%b' "$count" && head -c "$1" /dev/urandom; } >"$1/labels-idx1-ubyte"
}

# Everyone has our solution to lab 07, and no two the same text.
make_class() {
  local student
  for student in $(seq "$1"); do
    mkdir -p "class-$1/$student/07-graph-in-eval"
    { cat "$root"/solutions/07-*/solution.cpp && echo "// $student"; } >"class-$1/$student/07-graph-in-eval/exercise.cpp"
  done
}

printf '%-60s%8s%8s\n' Seconds Cold Warm
row start 7
row reset 7
cp "$root"/solutions/07-*/solution.cpp work/07-*/exercise.cpp
row list
row hint 7
row solution 7 --reveal
row submit --out out/work.zip
row doctor
row data list
row exec true
row handout --out out/course.zip
row new-lab trial --out out
row run 7
row check 7
row report 7
row demo 7 --out out/demo.html
row calibrate 7 --rounds 1
row validate 7 --rounds 1
for steps in 200 2000; do row run 1 --solution --set "steps=$steps"; done
for images in 60000 600000; do
  make_images "$images"
  row data verify "$images"
  row check 7 --dataset "$images"
done
for students in 3 30; do
  make_class "$students"
  printf '%-60s%16s\n' "grade class-$students" "$(seconds grade "class-$students" --labs 7 --out "graded-$students")"
  row merge --out "graded-$students"
done
for students in 300 3000; do
  make_class "$students"
  row grade "class-$students" --labs 7 --prepare --out out/class
done
