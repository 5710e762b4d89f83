# shellcheck shell=bash
# shellcheck disable=SC2154  # bootstrap sets `here`, `prefixes` and `scratch`
# Part of bootstrap: one private Kokkos installation per preset, from Debian's binary packages.
# A prefix is assembled under a scratch name and renamed when whole.

oldest_kokkos=4.5
first_untested_kokkos=5.3
first_unsupported_kokkos=6

# unpack_with_library FOLDER DEV_PACKAGE: the library's package name carries a version, which moves.
unpack_with_library() {
  unpack unstable "$1" "$2"
  unpack unstable "$1" "$(dpkg -f "$scratch/debs/$2"_*.deb Depends | grep -oE 'lib[a-z-]*kokkos[a-z0-9.-]*' | head -n 1)"
}

# cannot_provide NAME REASON [ANOTHER_WAY]
cannot_provide() {
  say "cannot provide Kokkos for the $1 preset: $2. Nothing was installed."
  if [[ $1 != *-check ]]; then
    say "  To go on, have CMake, Ninja and a compiler, and a Kokkos from $oldest_kokkos to 5.x whose" \
      "default backend is ${1^^}; then set Kokkos_ROOT to its prefix, and run this again."
  fi
  [[ -z ${3:-} ]] || say "  $3"
  exit 1
}

# check_kokkos_version NAME FOLDER prints the version.
check_kokkos_version() {
  local number version
  number=$(awk '$1 == "#define" && $2 == "KOKKOS_VERSION" { print $3 }' "$2/usr/include/kokkos/KokkosCore_config.h")
  version=$((number / 10000)).$((number / 100 % 100)).$((number % 100))
  if dpkg --compare-versions "$version" lt $oldest_kokkos ||
    dpkg --compare-versions "$version" ge $first_unsupported_kokkos; then
    cannot_provide "$1" "Debian unstable has Kokkos $version, which meshpack does not support"
  elif dpkg --compare-versions "$version" ge $first_untested_kokkos; then
    say "Kokkos $version is newer than any that meshpack was tested with; ./dev test checks it"
  fi
  echo "$version"
}

# Whether the host's C and C++ runtimes are as new as the downloaded libraries ask.
host_runtime_suffices() {
  local deb package needed
  for deb in "$scratch"/debs/*kokkos*.deb; do
    while read -r package needed; do
      dpkg --compare-versions "$(dpkg-query -W -f '${Version}\n' "$package" | head -n 1)" ge "$needed" || return 1
    done < <(dpkg -f "$deb" Depends | tr ',' '\n' | sed -nE 's/^ *(libc6|libstdc\+\+6) \(>= (.*)\)/\1 \2/p')
  done
}

# Makes Debian's CMake package work where it now lies, on this host.
adapt_package() {
  local root=$1 package
  package=$(echo "$root"/usr/lib/*/cmake/Kokkos)
  # shellcheck disable=SC2016  # CMake expands this
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$package/KokkosTargets.cmake"
  # Debian's Kokkos 5 names two static libraries, empty upstream, that it does not ship.
  local archive
  while read -r archive; do
    [[ -e $package/../../$archive ]] || echo '!<arch>' >"$package/../../$archive"
  done < <(grep -ohE 'libkokkos[a-z]*\.a' "$package"/KokkosTargets-*.cmake | sort -u)

  if ! host_runtime_suffices; then
    unpack trixie "$root/runtime" libc6 libstdc++6 libgcc-s1 libgomp1
    cp "$here/private-runtime.cmake" "$package/"
    # shellcheck disable=SC2016
    echo 'include("${CMAKE_CURRENT_LIST_DIR}/private-runtime.cmake")' >>"$package/KokkosConfig.cmake"
  fi
}

assemble_openmp() {
  unpack_with_library "$1" libkokkos-dev
  adapt_package "$1"
}

assemble_serial() {
  unpack_with_library "$1" libtrilinos-kokkos-dev
  unpack_with_library "$1" libtrilinos-kokkos-kernels-dev
  adapt_package "$1"
  # Kokkos Kernels looks for Trilinos's descriptions of BLAS and LAPACK; the host's libraries serve.
  local library folder
  for library in BLAS LAPACK; do
    folder=$(echo "$1"/usr/lib/*/cmake)/trilinos_external_packages/$library
    mkdir -p "$folder"
    cat >"$folder/${library}Config.cmake" <<CMAKE
add_library($library::all_libs INTERFACE IMPORTED)
set_target_properties($library::all_libs PROPERTIES INTERFACE_LINK_LIBRARIES ${library,,})
CMAKE
  done
}

# assemble_headers FOLDER BACKEND SPELLING DEFINITION...
# Debian's headers, with the generated ones switched from OpenMP to that backend and Serial.
assemble_headers() {
  local root=$1 backend=$2 spelling=$3 definitions
  shift 3
  unpack unstable "$root" libkokkos-dev
  local include=$root/usr/include/kokkos package=$root/usr/lib/cmake/Kokkos
  definitions=$(printf '\\n#define KOKKOS_%s' "ENABLE_$backend" "$@")
  sed -i "s|^#define KOKKOS_ENABLE_OPENMP\$|#define KOKKOS_ENABLE_SERIAL$definitions|" \
    "$include/KokkosCore_config.h"
  sed -i -E "s|^(.*)OPENMP(.*)\$|\1SERIAL\2\n\1$backend\2|" "$include"/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  sed -i "s|^#define KOKKOS_SETUP_HPP_|&\n#include <setup/Kokkos_Setup_$spelling.hpp>|" \
    "$include/KokkosCore_Config_SetupBackend.hpp"
  sed -i "s|/\* #undef \(DESUL_ATOMICS_ENABLE_$backend\) \*/|#define \1|" "$include/desul/atomics/Config.hpp"
  mv "$root"/usr/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake "$root"
  rm -r "${root:?}/usr/lib"
  mkdir -p "$package"
  mv "$root/KokkosConfigVersion.cmake" "$package"
  # shellcheck disable=SC2016  # CMake expands this
  echo 'include("${CMAKE_SOURCE_DIR}/external/compile-only/Kokkos.cmake")' >"$package/KokkosConfig.cmake"
}

hopper=(ARCH_HOPPER ARCH_HOPPER90 "IMPL_ARCH_NVIDIA_GPU 90")

assemble_cuda-check() { assemble_headers "$1" CUDA Cuda "${hopper[@]}"; }

# For GH200, and the next for MI300A: on both, the host can reach the GPU's memory.
assemble_cuda12-check() { assemble_headers "$1" CUDA Cuda "${hopper[@]}" ENABLE_IMPL_CUDA_UNIFIED_MEMORY; }

assemble_hip-check() {
  assemble_headers "$1" HIP HIP ARCH_AMD_GFX942_APU 'ARCH_AMD_GPU "gfx942"'
  # The device library's name carries LLVM's version, which moves.
  unpack unstable "$1" libamdhip64-dev libhipcub-dev librocprim-dev librocblas-dev \
    "$(private_apt apt-cache pkgnames rocm-device-libs- | sort -V | tail -n 1)"
}

assemble_sycl-check() {
  assemble_headers "$1" SYCL SYCL ARCH_INTEL_PVC ARCH_INTEL_GPU IMPL_SYCL_DEVICE_GLOBAL_SUPPORTED
}

# Whether CMake finds, unaided, a Kokkos whose default backend is this one.
kokkos_is_installed() {
  local build status=0
  [[ $1 != *-check ]] || return 1
  build=$(mktemp -d)
  cmake -S "$here/probe" -B "$build" -G Ninja "-DBACKEND=${1^^}" >/dev/null 2>&1 || status=$?
  rm -rf "$build"
  ((status == 0)) && say "using the Kokkos that is installed"
}

# provide_kokkos NAME SYSTEM_PACKAGE...
# The system's packages come last, once it is certain that there will be a Kokkos to go with them.
provide_kokkos() {
  local name=$1 version reason
  shift
  if [[ -d $prefixes/$name ]] || kokkos_is_installed "$name"; then
    install_system_packages "$@"
    return
  fi
  command -v apt-get >/dev/null || cannot_provide "$name" "none is installed, and there is no apt to fetch Debian's"
  plan_system_packages "$@"

  mkdir -p "$prefixes"
  exec {lock}>"$prefixes/.lock"
  flock "$lock"
  if [[ -d $prefixes/$name ]]; then # another run made it meanwhile
    install_system_packages "$@"
    return
  fi
  rm -rf "$scratch"
  trap 'rm -rf "$scratch"' EXIT
  say "fetching Kokkos for the $name preset"
  reason=$(open_archive) || cannot_provide "$name" "$reason" \
    "To use Debian's on Ubuntu or the like, install debian-archive-keyring, and set MESHPACK_DEBIAN_MIRROR to a Debian mirror."
  "assemble_$name" "$scratch/root"
  version=$(check_kokkos_version "$name" "$scratch/root")

  install_system_packages "$@"
  ! kokkos_is_installed "$name" || return 0 # the first look may have lacked CMake
  mv "$scratch/root" "$prefixes/$name"
  say "Kokkos $version is in external/prefix/$name"
}
