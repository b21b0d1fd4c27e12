nancast_module(ptx nancast_base)
# Lets the compiler turn the emulator's selects into vector blends.
target_compile_options(nancast_ptx PRIVATE -fno-trapping-math)
nancast_loadable(nancast_ptx)
nancast_hot(nancast_ptx)
