if(NOT NANCAST_CUDA)
    return()
endif()
nancast_test(runtime nancast_monitor)
target_compile_definitions(runtime_test PRIVATE NANCAST_TOOLKIT_PROGRAMS="${CUDAToolkit_BIN_DIR}"
    NANCAST_REAL_RUNTIME="${CUDA_cudart_LIBRARY}")

# runtime_program(NAME SOURCE... FLAGS FLAG...) builds programs/ as a user would, with plain nvcc.
function(runtime_program name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" FLAGS)
    file(GLOB headers CONFIGURE_DEPENDS programs/*.h)
    list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/programs/ OUTPUT_VARIABLE sources)
    if(CMAKE_CUDA_HOST_COMPILER)
        list(APPEND given_FLAGS -ccbin ${CMAKE_CUDA_HOST_COMPILER})
    endif()
    set(program ${PROJECT_BINARY_DIR}/runtime-${name})
    add_custom_command(OUTPUT ${program} DEPENDS ${sources} ${headers} VERBATIM
        COMMAND ${CMAKE_CUDA_COMPILER} -std=c++17 -cudart shared ${given_FLAGS} ${sources} -o ${program}
                -L${CUDAToolkit_LIBRARY_DIR} -Xlinker -rpath=${CUDAToolkit_LIBRARY_DIR})
    add_custom_target(runtime_${name}_program DEPENDS ${program})
    add_dependencies(runtime_test runtime_${name}_program)
endfunction()

# PTX alone spares ptxas. A GPU's driver compiles it at the first run.
runtime_program(calls calls.cu FLAGS -arch=compute_90)
runtime_program(libraries libraries.cu FLAGS -arch=compute_90)
runtime_program(linked linked.cu shapes.cu FLAGS -arch=sm_90 -rdc=true --default-stream per-thread)
add_dependencies(runtime_test nancast_runtime)
