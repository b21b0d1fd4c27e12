# CMake before 3.25.2 does not know nvcc's flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# In dependency order; docs/architecture.md says which module may use which.
foreach(module base cuda ptx image compile launch program raycast diagnose raydebug programdebug golden viewer cli)
    add_subdirectory(${module})
endforeach()
