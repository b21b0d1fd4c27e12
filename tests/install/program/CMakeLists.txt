# A user's CUDA project, on an installed nancast.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CUDA)
find_package(nancast 0.1 REQUIRED)
enable_testing()
add_executable(root root.cu)
set_target_properties(root PROPERTIES CUDA_ARCHITECTURES 75-real)
nancast_add_program(any-finding root)
nancast_add_program(only-races root FAIL_ON race)
