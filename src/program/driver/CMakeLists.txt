set(kernels "")
foreach(name memory_kernels heap_probe)
    add_custom_command(OUTPUT ${name}.ptx DEPENDS ${name}.cu DEPFILE ${name}.d VERBATIM COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_CUDA_COMPILER} -ptx -std=c++20 -Wno-deprecated-gpu-targets
                $<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>
                -I${PROJECT_SOURCE_DIR}/src -MD -MF ${name}.d
                -o ${name}.ptx ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
    list(APPEND kernels ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nancast_driver MODULE ${sources})
nancast_loadable(nancast_driver)
nancast_embed(nancast_driver embedded_driver_kernels ${CMAKE_CURRENT_BINARY_DIR} ${kernels})
target_include_directories(nancast_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(nancast_driver PRIVATE nancast_monitor)
target_link_options(nancast_driver PRIVATE LINKER:--exclude-libs=ALL,-Bsymbolic,--no-undefined,--as-needed)
set_target_properties(nancast_driver PROPERTIES OUTPUT_NAME nancast-driver
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/nancast)
# `dlsym` must end in a jump, in any kind of build; see there.
set_source_files_properties(interpose.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
