# shellcheck shell=bash
# What `run` and `tests/run` share. They set `root` to the checkout.
#   NANCAST_BUILD_DIR   the build folder, in place of build/
#   NANCAST_CMAKE_ARGS  more arguments for CMake, separated by white space

build_dir=$(realpath -m "${NANCAST_BUILD_DIR:-${root:?}/build}")
read -r -d '' -a cmake_args <<<"${NANCAST_CMAKE_ARGS:-}" || true

program_packages=(g++ cmake ninja-build pkgconf libcli11-dev libdeflate-dev libdraco-dev
    libfast-float-dev libfmt-dev libmeshoptimizer-dev libstb-dev libtbb-dev libtinyexr-dev
    libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev)
viewer_packages=(libglfw3-dev libimgui-dev python3-glad fonts-dejavu-core)
test_packages=(libgtest-dev libembree-dev)
viewer_test_packages=(xvfb xauth libx11-dev xdotool libgl1-mesa-dri)
bench_packages=(libembree-dev libvulkan-dev glslang-tools)
cuda_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85)

say() { echo "nancast: $*" >&2; }

stop() {
    say "$*"
    exit 2
}

# setting NAME DEFAULT: the value that CMake will have, from the arguments or else its cache.
setting() {
    local value
    value=$({
        cat "$build_dir/CMakeCache.txt" 2>/dev/null || true
        printf '%s\n' "${cmake_args[@]#-D}"
    } | sed -nE "s/^$1(:[A-Z]+)?=//p" | tail -n 1)
    echo "${value:-$2}"
}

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

# Prints the first nvcc of release 13 or later.
find_nvcc() {
    local nvcc release
    for nvcc in "$(setting CMAKE_CUDA_COMPILER "")" "${CUDACXX:-}" "${CUDA_HOME:-}/bin/nvcc" \
        "${CUDA_PATH:-}/bin/nvcc" nvcc /usr/local/cuda{,-13*}/bin/nvcc /opt/cuda/bin/nvcc \
        "$build_dir/cuda/bin/nvcc"; do
        nvcc=$(command -v "$nvcc") || continue
        release=$("$nvcc" --version | sed -nE 's/.*release ([0-9]+)\..*/\1/p')
        if ((${release:-0} >= 13)); then
            echo "$nvcc"
            return
        fi
    done
    return 1
}

fetch_cuda() {
    local download=$build_dir/cuda-download
    local toolkit=$download/nvidia/cu13
    say "found no CUDA Toolkit 13; fetching NVIDIA's compiler and NVRTC 13.0 from PyPI into $build_dir/cuda"
    python3 -m pip --version &>/dev/null || install_packages python3-pip
    rm -rf "$download"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-deps \
        --only-binary=:all: --target "$download" "${cuda_wheels[@]}" </dev/null ||
        stop "could not fetch CUDA; NANCAST_CMAKE_ARGS=-DNANCAST_CUDA=OFF builds without it"
    # The wheels lack the links that nvcc and CMake expect of a toolkit.
    ln -s lib "$toolkit/lib64"
    ln -s libcudart.so.13 "$toolkit/lib/libcudart.so"
    ln -s libnvrtc.so.13 "$toolkit/lib/libnvrtc.so"
    find "$download"/nvidia_cuda_nvrtc-*.dist-info -iname 'license*' -type f \
        -exec cp {} "$toolkit/NVRTC-LICENSE.txt" \;
    # Moved last, so that an interrupted download is never taken for a toolkit.
    rm -rf "$build_dir/cuda"
    mv "$toolkit" "$build_dir/cuda"
    rm -rf "$download"
}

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
    local packages=("${program_packages[@]}") nvcc
    [[ $1 == program ]] || cmake_args=(-DNANCAST_TESTS=ON "${cmake_args[@]}")
    is_on NANCAST_TESTS OFF && packages+=("${test_packages[@]}")
    is_on NANCAST_BENCH OFF && packages+=("${bench_packages[@]}")
    if is_on NANCAST_VIEWER ON; then
        packages+=("${viewer_packages[@]}")
        [[ $1 == program ]] || packages+=("${viewer_test_packages[@]}")
    fi
    install_packages "${packages[@]}"

    mkdir -p "$build_dir"
    if is_on NANCAST_CUDA ON; then
        find_nvcc >/dev/null || fetch_cuda
        nvcc=$(find_nvcc) || stop "the fetched nvcc does not run on this machine"
        cmake_args=("-DCMAKE_CUDA_COMPILER=$nvcc" "${cmake_args[@]}")
    fi
    configure "${cmake_args[@]}"
}

build() {
    cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" ||
        stop "the build failed"
}
