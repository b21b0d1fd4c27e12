include(NancastSuite)

foreach(device gpu cpu emulator)
    nancast_add_suite(golden.${device} suite.toml DEVICE ${device} SKIP_WITHOUT_DEVICE)
    set_tests_properties(golden.${device} PROPERTIES
        TIMEOUT 900 ENVIRONMENT NANCAST_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
