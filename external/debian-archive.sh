# shellcheck shell=bash
# shellcheck disable=SC2154  # bootstrap sets `scratch`
# Part of bootstrap: unpacks packages of Debian's other releases, through an apt of its own.

# apt with its own sources, lists and cache. Signatures are checked as usual.
private_apt() {
  local tool=$1
  shift
  "$tool" -o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/none" \
    -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" \
    -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin \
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

# Reads the lists of packages. If it cannot, it prints why and fails.
open_archive() {
  local mirror suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  mirror=$(debian_mirror)
  if [[ -z $mirror ]]; then
    echo "apt's sources name no Debian mirror"
    return 1
  fi
  mkdir -p "$scratch"/{none,lists/partial,cache/archives/partial,debs}
  for suite in unstable trixie; do
    echo "deb [signed-by=$keyring] $mirror $suite main"
  done >"$scratch/sources.list"
  if ! private_apt apt-get -qq --error-on=any update >&2; then
    echo "apt cannot read Debian unstable at $mirror"
    return 1
  fi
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
