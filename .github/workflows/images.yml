# Tests the kit and its images. A tag such as v0.1.0 also publishes them, and the release archive.
name: Images

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  REGISTRY: ghcr.io

jobs:
  kit:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
      - name: A tag must be the kit's version
        if: github.ref_type == 'tag'
        run: test "$(./clinic --version)" = "Torch Clinic ${GITHUB_REF_NAME#v}"

  image:
    needs: kit
    strategy:
      fail-fast: false
      matrix:
        include:
          - { device: cpu, architecture: amd64, runner: ubuntu-24.04 }
          - { device: cpu, architecture: arm64, runner: ubuntu-24.04-arm }
          - { device: cuda, architecture: amd64, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write
    env:
      DEVICE: ${{ matrix.device }}
      ARCHITECTURE: ${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@v4
      - name: Make room for CUDA
        if: matrix.device == 'cuda'
        run: sudo rm -rf /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /opt/hostedtoolcache
      - run: docker/build --device "$DEVICE" --name "$REGISTRY/${GITHUB_REPOSITORY,,}"
      - name: Push this architecture's images
        if: github.ref_type == 'tag'
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for name in "$REGISTRY/${GITHUB_REPOSITORY,,}"{,-instructor}; do
            docker tag "$name:$DEVICE" "$name:${GITHUB_REF_NAME#v}-$DEVICE-$ARCHITECTURE"
            docker push "$name:${GITHUB_REF_NAME#v}-$DEVICE-$ARCHITECTURE"
          done

  release:
    needs: image
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Give each device's images one name
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for name in "$REGISTRY/${GITHUB_REPOSITORY,,}"{,-instructor}; do
            release=$name:${GITHUB_REF_NAME#v}
            docker buildx imagetools create -t "$name:cpu" -t "$release-cpu" "$release"-cpu-{amd64,arm64}
            docker buildx imagetools create -t "$name:cuda" -t "$release-cuda" "$release-cuda-amd64"
          done
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md "$(.ci/release "$RUNNER_TEMP")"
