# Finds nvcc, for the parts that NVRTC can't compile, and the CUDA headers.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Machine code for Hopper; the driver compiles the PTX for any other card.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)

# Debian 12's CMake 3.25.1 fails on a toolkit without nvToolsExt, unless the project looks older.
set(minimum ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit 13.0 REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${minimum})
