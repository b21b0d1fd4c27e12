cmake_minimum_required(VERSION 3.25)
project(nancast VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "GPU ray caster that shows the pixels that make NaN, and says why")

option(NANCAST_CUDA "Build the gpu device (needs the CUDA Toolkit 12 or later)" ON)
option(NANCAST_VIEWER "Build the interactive viewer (needs GLFW and OpenGL)" ON)
option(NANCAST_TESTS "Build the tests" OFF)
option(NANCAST_BENCH "Build nancast-bench (needs Embree and Vulkan)" OFF)
option(NANCAST_WERROR "Treat warnings as errors" OFF)
option(NANCAST_SANITIZE "Build the host code with ASan and UBSan" OFF)
# Most of a build's time goes into library headers, so each target is one translation unit.
option(CMAKE_UNITY_BUILD "Compile each target's files together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O1")  # See nancast_hot.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/src/cmake)

include(Modules)
if(NANCAST_CUDA)
    include(CudaToolkit)
endif()

add_subdirectory(src)
include(Install)
if(NANCAST_TESTS)
    enable_testing()
endif()
if(NOT NANCAST_BENCH)
    add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
endif()
add_subdirectory(tests)
