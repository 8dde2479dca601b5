# shellcheck shell=bash
# Sourced by the other scripts. Installs pinned tools into a cache outside the checkout.
tools=${CCS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/ccs-tools}

# npm_package NAME VERSION prints the folder that holds its node_modules.
npm_package() {
  local prefix=$tools/${1##*/}-$2
  if [ ! -e "$prefix/installed" ]; then
    npm install --silent --no-audit --no-fund --prefix "$prefix" "$1@$2" >&2 && touch "$prefix/installed" || return
  fi
  echo "$prefix"
}

need() {
  local program
  for program; do
    command -v "$program" >/dev/null || { echo "$0 needs $program on PATH" >&2; exit 1; }
  done
}
