# In dependency order; docs/architecture.md says which module may use which.
foreach(module base cuda ptx image scene bvh render devices/cpu devices/emulator devices/gpu
               diagnose golden viewer cli)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${module}/CMakeLists.txt)
        add_subdirectory(${module})
    endif()
endforeach()
