nancast_embed(nancast_render embedded_kernel_files ${PROJECT_SOURCE_DIR}/src/kernel *.h)
nancast_embed(nancast_render embedded_examples ${PROJECT_SOURCE_DIR}/assets/examples *.cu *.obj *.fix)
if(NANCAST_CUDA)
    # One more place in which to look for NVRTC.
    target_compile_definitions(nancast_cuda PRIVATE NANCAST_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()
