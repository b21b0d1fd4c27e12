// What is said and shown of a program.
#pragma once

#include "programdebug/debugged_program.h"

namespace nancast::program {

/// Which device ran how many launches, how the program ended, and what went unchecked.
std::string run_text(const DebuggedProgram& debugged);

/// The value of the "program" key.
nlohmann::ordered_json run_json(const DebuggedProgram& debugged);
/// That of the "picture" key.
nlohmann::ordered_json picture_json(const MarkedPicture& marked);

/// The program's own values, from 0 to 1. With `highlight`, NaN and Inf have their colours.
Image<Rgb8> display_image(const MarkedPicture& marked, bool highlight);
/// Dim and grey, with each finding's pixels in its colour.
Image<Rgb8> origin_image(const MarkedPicture& marked, const std::vector<Finding>& findings);

}  // namespace nancast::program
