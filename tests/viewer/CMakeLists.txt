if(NANCAST_VIEWER)
    find_package(X11 REQUIRED)
    nancast_test(viewer nancast_viewer nancast_test_devices X11::X11)
    # Xlib's macros must not reach the other files.
    set_source_files_properties(desktop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
