# shellcheck shell=bash
# Functions that build, run and save an image with $engine: docker, podman or buildah.
# shellcheck disable=SC2154  # The caller sets engine.

# Takes the options of `docker build`.
build_image() {
  local options=()
  [[ $engine == docker ]] || options+=(--layers)
  [[ -z ${SSL_CERT_FILE:-} ]] || options+=(--secret "id=certificates,src=$SSL_CERT_FILE")
  # The mirror may be on the host's loopback interface.
  [[ -z ${CLINIC_MICROMAMBA_URL:-} ]] ||
    options+=(--network host --build-arg "CLINIC_MICROMAMBA_URL=$CLINIC_MICROMAMBA_URL")
  "$engine" build "${options[@]}" "$@"
}

# Usage: run_image IMAGE [OPTION...] -- COMMAND...
run_image() {
  local image=$1 options=() container status=0
  while shift && [[ $1 != -- ]]; do options+=("$1"); done
  shift
  if [[ $engine == buildah ]]; then
    container=$(buildah from --pull-never "$image")
    buildah run "${options[@]}" "$container" -- "$@" || status=$?
    buildah rm "$container" >/dev/null
    return "$status"
  fi
  [[ $engine != podman ]] || ((EUID == 0)) || options+=(--userns keep-id)
  "$engine" run --rm "${options[@]}" "$image" "$@"
}

# Usage: save_image IMAGE FILE
save_image() {
  if [[ $engine == buildah ]]; then
    buildah push --quiet "$1" "docker-archive:$2"
  else
    "$engine" save "$1" >"$2"
  fi
}
