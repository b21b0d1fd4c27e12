# nancast_add_suite(NAME SUITE.toml [DEVICE gpu|cpu|emulator] [SKIP_WITHOUT_DEVICE]
#                   [SHARDS N] [FILTER PATTERN...])
#
# Registers the suite with CTest as NAME, or as NAME.1 to NAME.N, with the label `nancast`. Its
# report, JUnit file and images go to nancast-results/NAME in the build folder. The target
# NAME-update rewrites its goldens.
function(nancast_add_suite name suite)
    cmake_parse_arguments(PARSE_ARGV 2 arg SKIP_WITHOUT_DEVICE "DEVICE;SHARDS" FILTER)
    if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "nancast_add_suite: unknown or incomplete arguments: "
                            "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
    endif()
    if(NOT DEFINED arg_SHARDS)
        set(arg_SHARDS 1)
    elseif(NOT arg_SHARDS MATCHES "^[1-9][0-9]*$")
        message(FATAL_ERROR "nancast_add_suite: SHARDS must be 1 or more, not '${arg_SHARDS}'")
    endif()
    if(arg_SKIP_WITHOUT_DEVICE AND NOT DEFINED arg_DEVICE)
        message(FATAL_ERROR "nancast_add_suite: SKIP_WITHOUT_DEVICE needs a DEVICE")
    endif()
    get_filename_component(suite "${suite}" ABSOLUTE)
    if(NOT EXISTS "${suite}")
        message(FATAL_ERROR "nancast_add_suite: there is no file ${suite}")
    endif()

    if(TARGET nancast::nancast)
        set(program nancast::nancast)
    elseif(TARGET nancast)
        set(program nancast)
    else()
        find_program(NANCAST_PROGRAM nancast REQUIRED)
        set(program "${NANCAST_PROGRAM}")
    endif()
    set(command "${program}" test "${suite}")
    if(DEFINED arg_DEVICE)
        list(APPEND command --device ${arg_DEVICE})
    endif()
    foreach(pattern IN LISTS arg_FILTER)
        list(APPEND command "--filter=${pattern}")
    endforeach()

    set(results "${CMAKE_CURRENT_BINARY_DIR}/nancast-results")
    foreach(shard RANGE 1 ${arg_SHARDS})
        set(test ${name})
        if(arg_SHARDS GREATER 1)
            set(test ${name}.${shard})
        endif()
        add_test(NAME ${test} COMMAND ${command} --shard ${shard}/${arg_SHARDS}
                 --report "${results}/${test}" --junit "${results}/${test}/junit.xml")
        set_tests_properties(${test} PROPERTIES LABELS nancast)
        if(arg_SKIP_WITHOUT_DEVICE)
            set_tests_properties(${test} PROPERTIES
                SKIP_REGULAR_EXPRESSION "no test ran, for want of the ${arg_DEVICE} device")
        endif()
    endforeach()
    add_custom_target(${name}-update COMMAND ${command} --update --report "${results}/${name}"
                      USES_TERMINAL VERBATIM)
endfunction()
