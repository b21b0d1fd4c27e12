if(NANCAST_BENCH)
    add_subdirectory(bench)
endif()
if(NOT NANCAST_TESTS)
    return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# nancast_test(NAME [LIBRARY...]) makes the program NAME_test of the .cpp files in this folder.
function(nancast_test name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_test ${sources})
    target_link_libraries(${name}_test PRIVATE nancast_test_support GTest::gtest_main ${ARGN})
    # Test bodies are slow to optimise and gain nothing from it.
    target_compile_options(${name}_test PRIVATE -O0)
    gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
        NO_PRETTY_VALUES PROPERTIES TIMEOUT 600 ENVIRONMENT NANCAST_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM folders bench)
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()
