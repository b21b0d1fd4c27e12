foreach(part scene bvh cpu gpu)
    add_subdirectory(${part})
endforeach()

nancast_module(raycast nancast_bvh nancast_launch nancast_cpu nancast_gpu)
nancast_embed(nancast_raycast embedded_kernel_files ${CMAKE_CURRENT_SOURCE_DIR}/kernel *.h)
if(NANCAST_CUDA)
    add_subdirectory(precompile)
endif()
