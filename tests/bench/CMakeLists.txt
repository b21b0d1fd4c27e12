# Without NANCAST_BENCH, these targets exist where their libraries do, and are built on request.
if(NANCAST_BENCH)
    set(need REQUIRED)
else()
    set(need QUIET)
endif()

find_package(embree ${need} GLOBAL)
if(NOT embree_FOUND)
    return()
endif()
add_subdirectory(tracing)

find_package(Vulkan ${need})
if(NOT Vulkan_FOUND OR NOT (NANCAST_BENCH OR Vulkan_GLSLANG_VALIDATOR_EXECUTABLE))
    return()
endif()
add_subdirectory(vulkan)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(nancast-bench ${sources} ../support/files.cpp ../support/process.cpp)
target_compile_definitions(nancast-bench PRIVATE NANCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
nancast_embed(nancast-bench bench_kernel_files ${CMAKE_CURRENT_SOURCE_DIR} lit.cu launches.cu)
target_link_libraries(nancast-bench PRIVATE nancast_bench_vulkan nancast_raydebug nancast_program)
# These files only drive what is timed.
target_compile_options(nancast-bench PRIVATE -O0)
