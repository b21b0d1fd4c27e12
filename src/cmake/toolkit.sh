# shellcheck shell=bash
# Part of setup.sh: finds or fetches an nvcc that fits the driver, the card and the system's headers.
# shellcheck disable=SC2154

cuda_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85)
without_cuda="NANCAST_CMAKE_ARGS=-DNANCAST_CUDA=OFF builds without the gpu device"

# Prints a line such as "550 86" for each card: the driver's release and the card's architecture.
list_cards() {
    nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null |
        sed -nE 's/^([0-9]+)[0-9.]*, ([0-9]+)\.([0-9])$/\1 \2\3/p' | sort -nu -k 2 || true
}

# Succeeds if the nvcc compiles against this system's headers, with its default host compiler or an
# older GCC, which it puts in `host`. Otherwise `problem` is the default one's first error.
find_host_compiler() {
    local log wanted
    problem=
    for host in "${CUDAHOSTCXX:-}" $(compgen -c g++- | grep -xE 'g\+\+-[0-9]+' | sort -Vru); do
        log=$(printf '#include <%s>\n' algorithm cmath string >"$build_dir/probe.cu" &&
            "$1" ${host:+-ccbin "$host"} -std=c++20 -c "$build_dir/probe.cu" -o /dev/null 2>&1) &&
            return
        : "${problem:=$(grep -m 1 -i error <<<"$log" || echo "$log")}"
    done
    wanted=g++-$(sed -nE 's/.*gcc versions later than ([0-9]+).*/\1/p' <<<"$problem")
    [[ $wanted != g++- && -n $(apt_version "$wanted") ]] && ! command -v "$wanted" >/dev/null &&
        install_packages "$wanted" && find_host_compiler "$1"
}

# Reads the nvcc's `release`, and succeeds if it will do. Otherwise `problem` says why not.
fits() {
    release=$("$1" --version 2>&1 | sed -nE 's/.*release ([0-9]+\.[0-9]+).*/\1/p') || true
    if [[ -z $release ]] || ((${release%.*} < 12)); then
        problem="it is not CUDA 12 or later"
    elif [[ -n $driver ]] && ((${release%.*} > ${driver%.*})); then
        problem="it is CUDA $release, and the driver runs only CUDA $driver"
    elif [[ -n $card && $("$1" --list-gpu-code) != *"sm_$card"* ]]; then
        problem="CUDA $release can't compile for this card, sm_$card"
    else
        find_host_compiler "$1"
        return
    fi
    return 1
}

# Puts the first that fits in `nvcc`, and says why it passed over the others.
find_nvcc() {
    local candidate seen=
    for candidate; do
        nvcc=$(command -v "$candidate") || continue
        [[ $seen != *"<$(realpath "$nvcc")>"* ]] || continue
        seen+="<$(realpath "$nvcc")>"
        fits "$nvcc" && return
        say "not using $nvcc: $problem"
    done
    return 1
}

# fetch_wheels and fetch_conda leave a toolkit in $1/toolkit.
fetch_wheels() {
    say "fetching NVIDIA's compiler and NVRTC 13.0 from PyPI into $build_dir/cuda"
    python3 -m pip --version &>/dev/null || install_packages python3-pip
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-deps \
        --only-binary=:all: --target "$1" "${cuda_wheels[@]}" </dev/null ||
        stop "could not fetch CUDA; $without_cuda"
    mv "$1/nvidia/cu13" "$1/toolkit"
    # The wheels lack the links that nvcc and CMake expect of a toolkit.
    ln -s lib "$1/toolkit/lib64"
    ln -s libcudart.so.13 "$1/toolkit/lib/libcudart.so"
    ln -s libnvrtc.so.13 "$1/toolkit/lib/libnvrtc.so"
    licences=("$1"/nvidia_cuda_nvrtc-*.dist-info)
}

fetch_conda() {
    say "fetching NVIDIA's compiler and NVRTC, $limit at most, from conda-forge into $build_dir/cuda"
    CONDA_PKGS_DIRS=$1/packages "$conda" create --yes --prefix "$1/toolkit" \
        --override-channels --channel conda-forge "cuda-version>=12,<=$limit" cuda-nvcc-impl \
        cuda-nvrtc </dev/null || stop "could not fetch CUDA; $without_cuda"
    mapfile -t licences < <(find "$1/packages" -type d -name 'cuda-nvrtc-*')
}

fetch() {
    local download=$build_dir/cuda-download licences
    rm -rf "$download"
    "$1" "$download"
    find "${licences[@]}" -iname 'license*' -type f -exec cp {} "$download/toolkit/NVRTC-LICENSE.txt" \;
    # glibc declares sinpi and cospi since 2.41, and rsqrt since 2.42. CUDA's older declarations of
    # them lack its noexcept, and so clash with it.
    find "$download/toolkit" -path '*/crt/math_functions.h*' -type f -exec sed -i -E \
        's/^((extern|__func__).* (sinpi|cospi|rsqrt)f?\([a-z ]+\))( \w+)?/\1 noexcept/' {} +
    # Moved last, so that an interrupted download is never taken for a toolkit.
    rm -rf "$build_dir/cuda"
    mv "$download/toolkit" "$build_dir/cuda"
    rm -rf "$download"
}

# PyPI has no nvcc 12. The driver's own release is best, since it reads no newer PTX.
get_toolkit() {
    local limit=${driver:-13.0} conda
    ((${card:-75} >= 75 || ${limit%.*} == 12)) || limit=12.9
    if ((${limit%.*} > 12)); then
        fetch fetch_wheels
    elif conda=$(type -P micromamba mamba conda | head -n 1) || [[ -n $conda ]]; then
        fetch fetch_conda
    elif [[ $(apt_version nvidia-cuda-toolkit) == 12.* ]]; then
        install_packages nvidia-cuda-toolkit
    else
        stop "this driver and card need CUDA 12, which pip can't fetch. Install micromamba or" \
            "conda, and try again; or install a CUDA Toolkit from 12.0 to $limit. $without_cuda"
    fi
}

# Hands CMake the compilers and the architectures, unless it has them for this driver and card.
choose_toolkit() {
    local stamp=$build_dir/toolkit-chosen-for cards named nvcc release host problem driver='' card=''
    cards=$(list_cards)
    named=$(argument CMAKE_CUDA_COMPILER "${CUDACXX:-}")
    nvcc=$(setting CMAKE_CUDA_COMPILER "")
    [[ -x $nvcc && -e $stamp && $(<"$stamp") == "for $named $cards" ]] && return

    if [[ -n $cards ]]; then
        card=${cards##* }
        driver=$(nvidia-smi | sed -nE 's/.*CUDA[A-Z ]* Version *: *([0-9]+\.[0-9]+).*/\1/p') || true
        if [[ $driver == 1[01].* ]]; then
            say "the GPU will go unused: its driver runs CUDA $driver, and nancast needs 12 (driver 525)"
            driver='' card=''
        fi
    fi
    if [[ -n $named ]]; then
        nvcc=$(command -v "$named") || stop "there is no compiler $named"
        fits "$nvcc" || say "using $nvcc as asked, although $problem"
    elif ! find_nvcc "$nvcc" {"${CUDA_HOME:-}","${CUDA_PATH:-}"}/bin/nvcc nvcc \
        {/usr/local/cuda,/usr/local/cuda-1*,/opt/cuda,/usr,"$build_dir/cuda"}/bin/nvcc; then
        get_toolkit
        find_nvcc "$build_dir/cuda/bin/nvcc" /usr/bin/nvcc ||
            stop "found no CUDA compiler that works here. Install a GCC that it accepts, or name" \
                "another in CUDACXX. $without_cuda"
    fi

    if [[ -n $driver && ${release%.*} == "${driver%.*}" ]] && ((${release#*.} > ${driver#*.})); then
        say "$nvcc is CUDA $release, and the driver reads PTX only up to $driver; see docs/cards.md"
    fi
    # nvcc looks in its own folder first, so that ours then works outside the build too.
    if [[ $nvcc == "$build_dir/cuda/bin/nvcc" && ${host:-} == g++-* ]]; then
        ln -sf "$(command -v "gcc${host#g++}")" "$build_dir/cuda/bin/gcc"
        ln -sf "$(command -v "$host")" "$build_dir/cuda/bin/g++"
    fi

    # CMake reads these variables only while it knows no CUDA compiler.
    export CUDACXX=$nvcc CUDAHOSTCXX=${host:-}
    # Machine code, since a driver refuses the PTX of a newer nvcc. With no card, the PTX of the
    # oldest is quick to build, and runs on any.
    : "${CUDAARCHS:=$("$nvcc" --list-gpu-code | cut -c 4- |
        grep -xFf <(cut -d ' ' -f 2 <<<"$cards") | paste -sd ';')}"
    : "${CUDAARCHS:=$("$nvcc" --list-gpu-code | cut -c 4- | sort -n | sed -n 1p)-virtual}"
    export CUDAARCHS
    rm -f "$build_dir"/CMakeFiles/*/CMakeCUDACompiler.cmake "$build_dir/configured-with"
    sed -i -E '/^(CMAKE_CUDA_|CUDA)/d' "$build_dir/CMakeCache.txt" 2>/dev/null || true
    echo "for $named $cards" >"$stamp"
}
