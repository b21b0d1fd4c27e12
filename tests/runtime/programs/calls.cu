// The runtime's own calls. The cases lie in headers, since each translation unit costs seconds.
#include "emulator_cases.h"
#include "texture_cases.h"

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {CASE(allocations), CASE(linear_copies), CASE(pitched_copies), CASE(symbols),
                     CASE(launches), CASE(device_queries), CASE(streams), CASE(four_threads),
                     CASE(forking), CASE(printing), CASE(illegal_address), CASE(misaligned_address),
                     CASE(trap), CASE(assertion), CASE(textures), CASE(fresh_memory),
                     CASE(small_overrun), CASE(missing_call), CASE(missing_instruction)});
}
