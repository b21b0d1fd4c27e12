nancast_test(program nancast_program)
if(NANCAST_CUDA)
    add_dependencies(program_test nancast_runtime)
endif()
