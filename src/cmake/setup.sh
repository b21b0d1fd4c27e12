# shellcheck shell=bash
# What `run` and `tests/run` share. They set `root` to the checkout.
#   NANCAST_BUILD_DIR   the build folder, in place of build/
#   NANCAST_CMAKE_ARGS  more arguments for CMake, separated by white space

build_dir=$(realpath -m "${NANCAST_BUILD_DIR:-${root:?}/build}")
read -r -d '' -a cmake_args <<<"${NANCAST_CMAKE_ARGS:-}" || true

program_packages=(g++ cmake ninja-build pkgconf libcli11-dev libdeflate-dev libdraco-dev
    libfast-float-dev libfmt-dev libmeshoptimizer-dev libstb-dev libtbb-dev libtinyexr-dev
    libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev libb64-dev liburiparser-dev libutfcpp-dev
    liblz4-dev libzstd-dev)
viewer_packages=(libglfw3-dev libimgui-dev python3-glad fonts-dejavu-core)
test_packages=(make libgtest-dev libembree-dev libglm-dev)
viewer_test_packages=(xvfb xauth libx11-dev xdotool libgl1-mesa-dri)
bench_packages=(libembree-dev libvulkan-dev glslang-tools)

# shellcheck source=src/cmake/toolkit.sh
source "$root/src/cmake/toolkit.sh"

say() { echo "nancast: $*" >&2; }

stop() {
    say "$*"
    exit 2
}

# last_value NAME DEFAULT: reads lines of the form NAME=VALUE or NAME:TYPE=VALUE.
last_value() { sed -nE "s/^$1(:[A-Z]+)?=//p" | tail -n 1 | grep . || echo "$2"; }

# argument NAME DEFAULT: the value in the arguments for CMake.
argument() { printf '%s\n' "${cmake_args[@]#-D}" | last_value "$@"; }

# setting NAME DEFAULT: the value that CMake will have, from the arguments or else its cache.
setting() { argument "$1" "$({ cat "$build_dir/CMakeCache.txt" 2>/dev/null || true; } | last_value "$@")"; }

is_on() { [[ ! $(setting "$@") =~ ^(0|[Oo][Ff][Ff]|[Nn][Oo]?|[Ff][Aa][Ll][Ss][Ee])$ ]]; }

install_packages() {
    if ! command -v apt-get >/dev/null; then
        [[ -e $build_dir/CMakeCache.txt ]] || say "no apt here; the build needs the equivalents of: $*"
        return
    fi
    local installed package answer missing=() as_root=()
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package; do
        grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "these packages are missing: ${missing[*]}"
    if ((EUID != 0)); then
        local by_hand="install them as root, then try again: apt-get install ${missing[*]}"
        command -v sudo >/dev/null || stop "$by_hand"
        read -r -p "Install them with sudo apt-get? [y/N] " answer || stop "$by_hand"
        [[ $answer == [yY]* ]] || stop "$by_hand"
        as_root=(sudo)
    fi
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq </dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null ||
        stop "could not install: ${missing[*]}"
}

# Prints the version that apt would install, if any.
apt_version() { LC_ALL=C apt-cache policy "$1" 2>/dev/null | sed -nE '2,3s/ *Candidate: ([0-9].*)/\1/p'; }

# Runs CMake unless it last succeeded with these arguments and nothing has configured since.
configure() {
    local stamp=$build_dir/configured-with generator=()
    if [[ -e $stamp && -e $build_dir/CMakeCache.txt && ! $build_dir/CMakeCache.txt -nt $stamp &&
        $(<"$stamp") == "$*" ]]; then
        return
    fi
    if [[ ! -e $build_dir/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    rm -f "$stamp"
    cmake -S "$root" -B "$build_dir" --log-level=NOTICE "${generator[@]}" "$@" ||
        stop "CMake could not configure the build"
    echo "$*" >"$stamp"
}

# set_up program|tests
set_up() {
    local packages=("${program_packages[@]}")
    [[ $1 == program ]] || cmake_args=(-DNANCAST_TESTS=ON "${cmake_args[@]}")
    is_on NANCAST_TESTS OFF && packages+=("${test_packages[@]}")
    is_on NANCAST_BENCH OFF && packages+=("${bench_packages[@]}")
    if is_on NANCAST_VIEWER ON; then
        packages+=("${viewer_packages[@]}")
        [[ $1 == program ]] || packages+=("${viewer_test_packages[@]}")
    fi
    install_packages "${packages[@]}"

    mkdir -p "$build_dir"
    if is_on NANCAST_CUDA ON; then choose_toolkit; fi
    configure "${cmake_args[@]}"
}

build() {
    cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" ||
        stop "the build failed"
}
