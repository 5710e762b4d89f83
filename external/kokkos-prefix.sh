# shellcheck shell=bash
# shellcheck disable=SC2154  # bootstrap sets `here` and `prefixes`
# Part of bootstrap: one private Kokkos installation per preset, from Debian's binary packages.
# A prefix is assembled under a scratch name and renamed when whole.

oldest_kokkos=4.5
first_unsupported_kokkos=5.3
scratch=$prefixes/.scratch

# apt with its own sources, lists and cache. Signatures are checked as usual.
private_apt() {
  local tool=$1
  shift
  "$tool" -o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/none" \
    -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" \
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}

debian_mirror() {
  if [[ -n ${MESHPACK_DEBIAN_MIRROR:-} ]]; then
    echo "$MESHPACK_DEBIAN_MIRROR"
    return
  fi
  local codename
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # apt expands these
  apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
    awk -v name="$codename" '($1 == name || $1 == "stable") && $2 == "main" && !seen++ { print $3 }'
}

open_archive() {
  local mirror suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  command -v apt-get >/dev/null || die "no usable Kokkos found: install one and set Kokkos_ROOT"
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || die "found no Debian mirror in apt's sources; set MESHPACK_DEBIAN_MIRROR"
  mkdir -p "$scratch"/{none,lists/partial,cache/archives/partial,debs}
  for suite in unstable trixie; do
    echo "deb [signed-by=$keyring] $mirror $suite main"
  done >"$scratch/sources.list"
  private_apt apt-get -qq --error-on=any update || die "cannot read Debian's package lists at $mirror"
}

# unpack SUITE FOLDER PACKAGE...
unpack() {
  local suite=$1 folder=$2 package
  shift 2
  mkdir -p "$folder"
  for package in "$@"; do
    (cd "$scratch/debs" && private_apt apt-get -qq download "$package/$suite")
    dpkg -x "$scratch/debs/$package"_*.deb "$folder"
  done
}

# unpack_with_library FOLDER DEV_PACKAGE: the library's package name carries a version, which moves.
unpack_with_library() {
  unpack unstable "$1" "$2"
  unpack unstable "$1" "$(dpkg -f "$scratch/debs/$2"_*.deb Depends | grep -oE 'lib[a-z-]*kokkos[a-z0-9.-]*' | head -n 1)"
}

check_kokkos_version() {
  local number version
  number=$(awk '$1 == "#define" && $2 == "KOKKOS_VERSION" { print $3 }' "$1/usr/include/kokkos/KokkosCore_config.h")
  version=$((number / 10000)).$((number / 100 % 100)).$((number % 100))
  if dpkg --compare-versions "$version" lt $oldest_kokkos ||
    dpkg --compare-versions "$version" ge $first_unsupported_kokkos; then
    die "Debian now ships Kokkos $version, and meshpack needs at least $oldest_kokkos and less" \
      "than $first_unsupported_kokkos: install such a Kokkos and set Kokkos_ROOT"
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
    [[ -e $package/../../$archive ]] || ar rc "$package/../../$archive"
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

# Debian's headers, with the generated ones switched from OpenMP to CUDA and Serial.
assemble_cuda-check() {
  unpack unstable "$1" libkokkos-dev
  local include=$1/usr/include/kokkos package=$1/usr/lib/cmake/Kokkos
  sed -i 's|^#define KOKKOS_ENABLE_OPENMP$|#define KOKKOS_ENABLE_SERIAL\n#define KOKKOS_ENABLE_CUDA\n#define KOKKOS_ARCH_HOPPER\n#define KOKKOS_ARCH_HOPPER90\n#define KOKKOS_IMPL_ARCH_NVIDIA_GPU 90|' \
    "$include/KokkosCore_config.h"
  sed -i -E 's|^(.*)OPENMP(.*)$|\1SERIAL\2\n\1CUDA\2|' "$include"/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  sed -i 's|^#define KOKKOS_SETUP_HPP_|&\n#include <setup/Kokkos_Setup_Cuda.hpp>|' \
    "$include/KokkosCore_Config_SetupBackend.hpp"
  sed -i 's|/\* #undef \(DESUL_ATOMICS_ENABLE_CUDA\) \*/|#define \1|' "$include/desul/atomics/Config.hpp"
  mv "$1"/usr/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake "$1"
  rm -r "${1:?}/usr/lib"
  mkdir -p "$package"
  mv "$1/KokkosConfigVersion.cmake" "$package"
  cp "$here/cuda-check/KokkosConfig.cmake" "$package"
}

# Whether CMake finds, unaided, a Kokkos whose default backend is this one.
kokkos_is_installed() {
  cmake -S "$here/probe" -B "$scratch/probe" -G Ninja "-DBACKEND=${1^^}" >/dev/null 2>&1
}

provide_kokkos() {
  local name=$1 version
  mkdir -p "$prefixes"
  exec {lock}>"$prefixes/.lock"
  flock "$lock"
  [[ ! -d $prefixes/$name ]] || return 0

  rm -rf "$scratch"
  trap 'rm -rf "$scratch"' EXIT
  if [[ $name != cuda-check ]] && kokkos_is_installed "$name"; then
    say "using the Kokkos that is installed"
    return
  fi
  say "fetching Kokkos for the $name preset"
  open_archive
  "assemble_$name" "$scratch/root"
  version=$(check_kokkos_version "$scratch/root")
  mv "$scratch/root" "$prefixes/$name"
  say "Kokkos $version is in external/prefix/$name"
}
