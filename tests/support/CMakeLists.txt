add_library(nancast_test_support STATIC files.cpp process.cpp)
target_link_libraries(nancast_test_support PUBLIC nancast_base GTest::gtest)
target_include_directories(nancast_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(nancast_test_support PRIVATE NANCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(nancast_test_devices STATIC devices.cpp)
target_link_libraries(nancast_test_devices PUBLIC nancast_test_support nancast_raycast)
