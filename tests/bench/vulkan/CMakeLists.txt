nancast_module(bench_vulkan nancast_bench_tracing Vulkan::Vulkan)
# Zero is the right value for the members that Vulkan's structs leave unnamed.
target_compile_options(nancast_bench_vulkan PRIVATE -Wno-missing-field-initializers)

find_program(GLSLANG glslangValidator REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/spirv)
file(MAKE_DIRECTORY ${generated})
target_include_directories(nancast_bench_vulkan SYSTEM PRIVATE ${generated})
foreach(shader camera.rgen nearest.rchit background.rmiss unblocked.rmiss)
    cmake_path(GET shader STEM name)
    add_custom_command(OUTPUT ${generated}/${shader}.h DEPENDS ${shader} VERBATIM
        COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 --vn ${name}_spirv
                -o ${generated}/${shader}.h ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
    target_sources(nancast_bench_vulkan PRIVATE ${generated}/${shader}.h)
endforeach()
