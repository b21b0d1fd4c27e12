if(NOT NANCAST_CUDA OR NOT TARGET CUDA::nvrtc)
    return()
endif()
nancast_test(drivers nancast_cuda nancast_ptx)
target_compile_definitions(drivers_test PRIVATE
    NANCAST_TOOLKIT_RELEASE=${CUDAToolkit_VERSION_MAJOR}0${CUDAToolkit_VERSION_MINOR}0)

add_library(stand_in_driver SHARED stand_in/driver.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

# What this one doesn't define, the loader finds in the real NVRTC.
add_library(stand_in_nvrtc SHARED stand_in/nvrtc.cpp)
cmake_path(GET CUDA_nvrtc_LIBRARY PARENT_PATH folder)
file(GLOB builtins ${folder}/libnvrtc-builtins.so.${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
target_link_libraries(stand_in_nvrtc PRIVATE -Wl,--no-as-needed ${CUDA_nvrtc_LIBRARY} ${builtins})

foreach(library stand_in_driver stand_in_nvrtc)
    target_link_libraries(${library} PRIVATE nancast_options)
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
endforeach()
add_dependencies(drivers_test nancast stand_in_driver stand_in_nvrtc)
