# shellcheck shell=bash
# Part of bootstrap: packages from the machine's own apt sources.

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | head -n 1) == installed ]]
}

# Sets `missing` to the packages to install, and `as_root` to what that takes. Stops if it cannot be
# done, and changes nothing.
plan_system_packages() {
  local package
  missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
      die "ask an administrator to run: apt-get install ${missing[*]}"
    fi
    as_root=(sudo)
  fi
}

install_system_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian; assuming that you have the equivalents of: $*"
    return
  fi
  plan_system_packages "$@"
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  as_root+=(env DEBIAN_FRONTEND=noninteractive)
  "${as_root[@]}" dpkg --configure -a # finishes an interrupted installation
  # One unreachable third-party source fails the update, yet need not stop the installation.
  "${as_root[@]}" apt-get -qq update || say "apt-get update failed; trying with the lists at hand"
  "${as_root[@]}" apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}
