if(NOT TARGET nancast_bench_tracing)
    message(FATAL_ERROR "The tests need Embree 3 or 4 (Debian's libembree-dev)")
endif()
nancast_test(peers nancast_test_devices nancast_bench_tracing)
