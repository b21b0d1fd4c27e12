# A user's project, on an installed nancast.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES NONE)
find_package(nancast 0.1 REQUIRED)
enable_testing()
nancast_add_suite(pictures suite.toml)
