name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

# GitHub sets CI=true, under which the presets treat warnings as errors.
jobs:
  cpu:
    strategy:
      fail-fast: false
      matrix:
        preset: [openmp, serial, single]
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --shm-size=1g # for MPI
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test ${{ matrix.preset }}

  compile-only:
    strategy:
      fail-fast: false
      matrix:
        preset: [cuda-check, hip-check, sycl-check]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Install what setting up micromamba needs
        run: apt-get update && apt-get install -y bzip2 ca-certificates
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install nvcc
        if: matrix.preset == 'cuda-check'
        run: |
          micromamba create -y -p /opt/cuda --override-channels -c conda-forge cuda-nvcc-impl=13.0 libcublas-dev
          echo /opt/cuda/bin >> "$GITHUB_PATH"
      - run: ./dev build ${{ matrix.preset }}

  # Set the repository's variable GPU_KOKKOS_ROOT to the runner's Kokkos to switch this job on.
  # It never runs the code of a pull request.
  gpu:
    if: vars.GPU_KOKKOS_ROOT != '' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    env:
      Kokkos_ROOT: ${{ vars.GPU_KOKKOS_ROOT }}
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test cuda
