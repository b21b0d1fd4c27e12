# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/nancast)
install(TARGETS nancast EXPORT nancast)

# What goes into a user's program. nancast looks for these in ../lib/nancast from itself.
foreach(library nancast_runtime nancast_driver nancast_toolchain)
    if(TARGET ${library})
        install(TARGETS ${library} LIBRARY DESTINATION lib/nancast)
    endif()
endforeach()

if(NANCAST_CUDA)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/nancast/compiled DESTINATION lib/nancast)
endif()

# The kernel headers, for editors. The program compiles with copies of its own.
add_library(nancast_kernel INTERFACE)
set_target_properties(nancast_kernel PROPERTIES EXPORT_NAME kernel)
install(TARGETS nancast_kernel EXPORT nancast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(CODE "set(sources [[${PROJECT_SOURCE_DIR}/src/raycast]])
              set(staged [[${PROJECT_BINARY_DIR}/include]])
              include([[${CMAKE_CURRENT_LIST_DIR}/StageHeaders.cmake]])")
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/nancast TYPE INCLUDE)

install(EXPORT nancast NAMESPACE nancast:: FILE nancastTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(nancastConfigVersion.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/nancastConfig.cmake
              ${CMAKE_CURRENT_LIST_DIR}/NancastSuite.cmake
              ${PROJECT_BINARY_DIR}/nancastConfigVersion.cmake
        DESTINATION ${package_dir})

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
if(NANCAST_VIEWER)
    # The fonts and Dear ImGui are inside the program.
    foreach(package fonts-dejavu-core libimgui-dev)
        install(FILES /usr/share/doc/${package}/copyright TYPE DOC RENAME copyright.${package} OPTIONAL)
    endforeach()
endif()

# A toolkit that `run` fetched goes when the build folder does, so its NVRTC comes along.
set(fetched ${PROJECT_BINARY_DIR}/cuda)
set(major ${CUDAToolkit_VERSION_MAJOR})
set(minor ${CUDAToolkit_VERSION_MINOR})
if(NANCAST_CUDA AND CMAKE_CUDA_COMPILER STREQUAL "${fetched}/bin/nvcc")
    foreach(name libnvrtc.so.${major} libnvrtc-builtins.so.${major}.${minor})
        file(REAL_PATH ${fetched}/lib/${name} library)
        install(FILES ${library} DESTINATION lib/nancast RENAME ${name})
    endforeach()
    install(FILES ${fetched}/NVRTC-LICENSE.txt DESTINATION lib/nancast)
    set(recommended "")
elseif(NANCAST_CUDA)
    set(recommended "cuda-nvrtc-${major}-${minor} | libnvrtc${major}")
else()
    set(recommended "cuda-nvrtc-13-0 | libnvrtc13 | libnvrtc12")
endif()

# dpkg-shlibdeps finds what is linked. What is opened at run time is only recommended.
if(NANCAST_VIEWER)
    list(APPEND recommended libglfw3 libgl1)
endif()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
# Only whole programs need nvcc.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cuda-nvcc-13-0 | nvidia-cuda-toolkit")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Ray-casts a mesh with your CUDA kernel, and names the line, operands, triangle
and compiler switch behind each NaN. Works without a GPU, in a PTX emulator.")
set(CPACK_PACKAGE_CONTACT "the nancast authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
include(CPack)
