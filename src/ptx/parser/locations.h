#pragma once

#include <tuple>

#include "ptx/parser/grammar.h"

namespace nancast::ptx {

/// Reads one function's `.loc` directives into the module's locations.
class LocationReader {
public:
    uint32_t current() const { return current_; }

    /// `inlined_at` gives only the position of the call. If that call was inlined too, the latest
    /// `.loc` at that position says where.
    void parse(Tokens& tokens, Module& module) {
        Location location = parse_position(tokens);
        if (tokens.accept(",")) {
            tokens.expect("function_name");
            location.function_label = tokens.is_directive() ? tokens.take() : tokens.name();
            if (const int64_t offset = parse_offset(tokens); offset != 0) {
                location.function_label += "+" + std::to_string(offset);
            }
            tokens.expect(",");
            tokens.expect("inlined_at");
            const Location call = parse_position(tokens);
            const auto known = latest_at_.find({call.file, call.line, call.column});
            location.inlined_at = known == latest_at_.end() ? intern(call, module) : known->second;
        }
        current_ = intern(location, module);
    }

private:
    using Position = std::tuple<uint32_t, uint32_t, uint32_t>;

    static Location parse_position(Tokens& tokens) {
        Location location;
        location.file = tokens.small_integer();
        location.line = tokens.small_integer();
        location.column = tokens.small_integer();
        return location;
    }

    uint32_t intern(const Location& location, Module& module) {
        const Position position{location.file, location.line, location.column};
        const auto [entry, is_new] =
            interned_.try_emplace({position, location.inlined_at, location.function_label},
                                  static_cast<uint32_t>(module.locations.size()));
        if (is_new) module.locations.push_back(location);
        return latest_at_[position] = entry->second;
    }

    uint32_t current_ = no_index;
    std::map<Position, uint32_t> latest_at_;
    std::map<std::tuple<Position, uint32_t, std::string>, uint32_t> interned_;
};

}  // namespace nancast::ptx
