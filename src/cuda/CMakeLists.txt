nancast_module(cuda nancast_base)
if(NANCAST_CUDA)
    target_include_directories(nancast_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
    # For the search for NVRTC.
    target_compile_definitions(nancast_cuda PRIVATE NANCAST_TOOLKIT_MAJOR=${CUDAToolkit_VERSION_MAJOR}
        NANCAST_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()
