// A whole program, built and run under many variants.
#pragma once

#include "programdebug/compared_run.h"

namespace nancast::program {

/// Those that were asked for, or else the presets that only set compiler flags. Fails on a switch
/// of the ray caster's.
std::vector<NamedVariant> program_variants(const Program& program, std::vector<NamedVariant> asked);

/// `first` is a run of the baseline, which shows what to capture. The runs get no input, and show
/// no output. Gives nothing after Ctrl-C, for which `abandon` may stand.
std::optional<Comparison> compare_runs(const ProgramRun& first,
                                       const std::vector<NamedVariant>& variants,
                                       const std::optional<SheetRequest>& sheet,
                                       const std::stop_token& abandon = {},
                                       const RowListener& on_row = {});

}  // namespace nancast::program
