#!/usr/bin/env bash
# Gradescope runs this once, as root and with network access, when it builds the autograder's image.
set -euo pipefail
source_directory=$(dirname "$(readlink -f "$0")")

if ! command -v curl >/dev/null; then
  apt-get update
  apt-get install -y curl ca-certificates
fi
# If the kernel cannot sandbox an exercise, the exercise runs as another user, who needs read access
# to the kit.
umask 022
chmod -R a+rX "$source_directory/kit"
chmod a+x "$source_directory" "$source_directory/kit/clinic" "$source_directory"/kit/environment/find-*
CLINIC_HOME=$source_directory/environment "$source_directory/kit/clinic" exec \
  cmake --build "$source_directory/kit/build/release" --target starters
