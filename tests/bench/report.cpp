#include "bench/report.h"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

namespace nancast::bench {

using Json = nlohmann::ordered_json;

Report::Report(bool as_json) : as_json_(as_json), json_(std::make_unique<Json>()) {
    for (const char* list : {"scenes", "goals", "skipped", "faults"})
        (*json_)[list] = Json::array();
}

Report::~Report() = default;

void Report::say(const std::string& line) const {
    std::FILE* stream = as_json_ ? stderr : stdout;
    fmt::print(stream, "{}\n", line);
    std::fflush(stream);
}

void Report::set(const std::string& pointer, const Value& value) {
    std::visit([&](const auto& held) { (*json_)[Json::json_pointer(pointer)] = held; }, value);
}

bool Report::has(const std::string& pointer) const {
    return json_->contains(Json::json_pointer(pointer));
}

double Report::figure(const std::string& pointer, double value) {
    set(pointer, value);
    say(fmt::format("  {:48}{:12.3f}", pointer.substr(1), value));
    return value;
}

void Report::goal(const std::string& pointer, double value, const char* bound, double limit,
                  bool met) {
    set(pointer, value);
    (*json_)["goals"].push_back(
        {{"figure", pointer}, {"value", value}, {bound, limit}, {"met", met}});
    say(fmt::format("  {:48}{:12.3f}   {} {}: {}", pointer.substr(1), value, bound, limit,
                    met ? "met" : "MISSED"));
}

void Report::at_least(const std::string& pointer, double value, double goal_value) {
    goal(pointer, value, "min", goal_value, value >= goal_value);
}

void Report::at_most(const std::string& pointer, double value, double goal_value) {
    goal(pointer, value, "max", goal_value, value <= goal_value);
}

void Report::skip(const std::string& what, const std::string& reason) {
    (*json_)["skipped"].push_back({{"what", what}, {"reason", reason}});
    say(fmt::format("  skipped {}: {}", what, reason));
}

void Report::fault(const std::string& message) {
    (*json_)["faults"].push_back(message);
    say("  FAULT: " + message);
}

int Report::finish() const {
    if (as_json_) fmt::print("{}\n", json_->dump(2, ' ', false, Json::error_handler_t::replace));
    return json_->at("faults").empty() ? 0 : 1;
}

}  // namespace nancast::bench
