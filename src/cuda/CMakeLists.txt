nancast_module(cuda nancast_base)
if(NANCAST_CUDA)
    target_include_directories(nancast_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
    # One more place in which to look for NVRTC.
    target_compile_definitions(nancast_cuda PRIVATE NANCAST_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()
