# shellcheck shell=bash
# Removes the files that the kit installed. CLINIC_HOME may also contain unrelated files.
# shellcheck disable=SC2154  # setup.sh sets clinic_home.

uninstall() {
  local build_directory=$1 path installed_paths=()
  shopt -s nullglob
  for path in "$clinic_home"/{cpu,cuda,wheel,lint,debugger,peers}-????????????.log; do
    installed_paths+=("${path%.log}" "$path")
  done
  for path in "$clinic_home"/data/*/.sha256.json; do installed_paths+=("${path%/*}"); done
  for path in "${installed_paths[@]}" "$clinic_home"/data/*.{partial,lock} \
    "$clinic_home"/{micromamba,micromamba.part,.installing,.lock} "$build_directory"; do
    [[ -e $path ]] || continue
    rm -rf "$path" || die "could not remove $path"
    say "Removed $path"
  done
  rmdir "$clinic_home/data" "$clinic_home" 2>/dev/null || true
  say "The checkout and its work directory are kept. Other checkouts reinstall on their next use."
}
