# Completes the stand-in runtime from the toolkit's HEADERS, so that no call reaches the real one.
#   MISSING  gets a weak definition of every function, which reports its name. A real one overrides it.
#   ALIASES  gets the names that --default-stream per-thread uses, as a linker script.

# Generated code may call these, which no public header declares.
set(names __cudaGetProcAddress __cudaRegisterHostVar __cudaRegisterUnifiedTable)
set(aliases "__cudaLaunchKernel_ptsz = __cudaLaunchKernel;\n")

foreach(header IN LISTS HEADERS)
    file(READ ${header} text)
    string(REGEX MATCHALL "(CUDARTAPI[A-Z_]* +|__host__ cudaError_t +|#define +cuda[A-Za-z0-9]+ +|_PT[DSZ]+\\()cuda[A-Za-z0-9_]+" found "${text}")
    foreach(match IN LISTS found)
        string(REGEX MATCH "cuda[A-Za-z0-9_]+$" name "${match}")
        if(match MATCHES "^_(PT[DSZ]+)")
            string(TOLOWER ${CMAKE_MATCH_1} suffix)
            string(APPEND aliases "${name}_${suffix} = ${name};\n")
            # CUDA 12 also exports the older form of such a function, which it no longer declares.
            if(name MATCHES "(.*)_v2$")
                list(APPEND names ${CMAKE_MATCH_1}_${suffix})
            endif()
        endif()
        list(APPEND names ${name})
    endforeach()
endforeach()
list(REMOVE_DUPLICATES names)

set(code "#include \"program/runtime/missing.h\"\n")
foreach(name IN LISTS names)
    string(APPEND code "extern \"C\" __attribute__((weak)) int ${name}() {\n"
                       "    return nancast::program::runtime::missing_function(\"${name}\");\n}\n")
endforeach()
file(WRITE ${MISSING} "${code}")
file(WRITE ${ALIASES} "${aliases}")
