foreach(form prefix deb)
    add_test(NAME install.${form} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${form}
             ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} $<$<BOOL:${NANCAST_CUDA}>:${CMAKE_CUDA_COMPILER}>
             COMMAND_EXPAND_LISTS)
    # Both stage the headers in the build folder.
    set_tests_properties(install.${form} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
endforeach()
add_test(NAME install.toolkit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolkit ${PROJECT_SOURCE_DIR})
