nancast_module(cuda nancast_base)
if(NANCAST_CUDA)
    target_include_directories(nancast_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
endif()
