nancast_module(test_support nancast_base GTest::gtest)
target_include_directories(nancast_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(nancast_test_support PRIVATE NANCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
