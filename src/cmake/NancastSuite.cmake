function(_nancast_find_program)
    if(TARGET nancast::nancast)
        set(program nancast::nancast)
    elseif(TARGET nancast)
        set(program nancast)
    else()
        find_program(NANCAST_PROGRAM nancast REQUIRED)
        set(program "${NANCAST_PROGRAM}")
    endif()
    set(program "${program}" PARENT_SCOPE)
endfunction()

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

    _nancast_find_program()
    set(command "${program}" test "${suite}")
    if(DEFINED arg_DEVICE)
        list(APPEND command --device ${arg_DEVICE})
    endif()
    foreach(pattern IN LISTS arg_FILTER)
        list(APPEND command "--filter=${pattern}")
    endforeach()

    set(skips "skipped: this shard has no test")
    if(arg_SKIP_WITHOUT_DEVICE)
        list(APPEND skips "no test ran, for want of the ${arg_DEVICE} device")
    endif()
    set(results "${CMAKE_CURRENT_BINARY_DIR}/nancast-results")
    foreach(shard RANGE 1 ${arg_SHARDS})
        set(test ${name})
        if(arg_SHARDS GREATER 1)
            set(test ${name}.${shard})
        endif()
        add_test(NAME ${test} COMMAND ${command} --shard ${shard}/${arg_SHARDS}
                 --report "${results}/${test}" --junit "${results}/${test}/junit.xml")
        set_tests_properties(${test} PROPERTIES LABELS nancast SKIP_REGULAR_EXPRESSION "${skips}")
    endforeach()
    add_custom_target(${name}-update COMMAND ${command} --update --report "${results}/${name}"
                      USES_TERMINAL VERBATIM)
endfunction()

# nancast_add_program(NAME TARGET [DEVICE gpu|emulator] [FAIL_ON KIND...] [ARGS WORD...])
#
# Gives the executable TARGET lines, PTX and the shared CUDA runtime, and registers a run of it under
# `nancast explain` with CTest as NAME, with the label `nancast`. It fails on a finding of any kind,
# or of those in FAIL_ON.
function(nancast_add_program name target)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" DEVICE "FAIL_ON;ARGS")
    if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "nancast_add_program: unknown or incomplete arguments: "
                            "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
    endif()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
    get_target_property(cards ${target} CUDA_ARCHITECTURES)
    if(cards STREQUAL "native")
        set(cards ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    endif()
    if(cards)
        # A number alone gives both machine code and PTX.
        list(TRANSFORM cards REPLACE "-real$" "")
        set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${cards}")
    endif()
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)

    if(NOT DEFINED arg_FAIL_ON)
        set(arg_FAIL_ON nan inf hidden uninitialised race)
    endif()
    list(JOIN arg_FAIL_ON "," kinds)
    _nancast_find_program()
    set(command "${program}" explain --fail-on ${kinds})
    if(DEFINED arg_DEVICE)
        list(APPEND command --device ${arg_DEVICE})
    endif()
    add_test(NAME ${name} COMMAND ${command} -- $<TARGET_FILE:${target}> ${arg_ARGS})
    set_tests_properties(${name} PROPERTIES LABELS nancast)
endfunction()
