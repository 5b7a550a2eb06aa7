# shellcheck shell=bash
# Shared by the pgobench and check scripts and by CI. The caller sets `root` to the checkout.
# Everything here prints to standard error, since standard output belongs to results.

: "${root:?}"
# shellcheck disable=SC2034 # For the callers.
build=${PGOBENCH_BUILD:-$root/build/release}

# Installs the missing ones on Debian 12. Elsewhere it only names them: the build may still work,
# with libraries that came from somewhere else.
require_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    echo "pgobench: needs these packages, by their Debian 12 names: ${missing[*]}" >&2
    return 0
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "pgobench: installing ${missing[*]}" >&2
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"; } </dev/null >&2; then
    echo "pgobench: could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 2
  fi
}

# The cores, or fewer if a container's quota is lower or its memory holds fewer compilers of 1.5 GiB.
build_jobs() {
  local jobs quota period bytes
  jobs=$(nproc)
  if read -r quota period 2>/dev/null </sys/fs/cgroup/cpu.max && [[ $quota != max ]]; then
    jobs=$((quota / period < jobs ? quota / period : jobs))
  fi
  if read -r bytes 2>/dev/null </sys/fs/cgroup/memory.max && [[ $bytes != max ]]; then
    jobs=$((bytes / (1536 << 20) < jobs ? bytes / (1536 << 20) : jobs))
  fi
  echo $((jobs < 1 ? 1 : jobs))
}

# build_target FOLDER TARGET [CMAKE OPTION...]
build_target() {
  local folder=$1 target=$2 packages
  shift 2
  mkdir -p "$folder"
  (
    flock 9 # Several commands may start at once, as in a job array.
    mapfile -t packages <"$root/cmake/packages.txt"
    require_packages "${packages[@]}" || exit
    if [[ ! -f $folder/build.ninja ]] || (($#)); then
      cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON --log-level=WARNING "$@" || exit
    fi
    cmake --build "$folder" --target "$target" --parallel "$(build_jobs)"
  ) 9>"$folder/.lock" >&2
}
