# Finds nvcc, for the parts that NVRTC can't compile, and the CUDA headers.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # For quick builds by hand. toolkit.sh names the machine's own cards.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# nvcc may use an older GCC, whose libstdc++ must not hide the one that the rest was compiled for.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    # Since 12.8, nvcc warns of every card that 13 drops.
    string(APPEND CMAKE_CUDA_FLAGS " -Wno-deprecated-gpu-targets")
endif()

# Debian 12's CMake 3.25.1 fails on a toolkit without nvToolsExt, unless the project looks older.
set(minimum ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit 12.0 REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${minimum})
