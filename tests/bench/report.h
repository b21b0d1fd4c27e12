#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <variant>

namespace nancast::bench {

/// Gathers the figures as JSON, and shows them as text as they come.
class Report {
public:
    using Value = std::variant<double, uint64_t, bool, std::string>;

    /// With `as_json`, the text goes to standard error.
    explicit Report(bool as_json);
    Report(const Report&) = delete;
    Report& operator=(const Report&) = delete;
    ~Report();

    void say(const std::string& line) const;

    /// `pointer` is a JSON pointer: "/scenes/0/name".
    void set(const std::string& pointer, const Value& value);
    bool has(const std::string& pointer) const;

    /// Sets a number, says it, and gives it back.
    double figure(const std::string& pointer, double value);

    /// A figure that has a goal. One that falls short is reported, and fails nothing.
    void at_least(const std::string& pointer, double value, double goal);
    void at_most(const std::string& pointer, double value, double goal);

    void skip(const std::string& what, const std::string& reason);

    /// A wrong answer, which makes the exit status 1.
    void fault(const std::string& message);

    /// Prints the JSON, and gives the exit status.
    int finish() const;

private:
    void goal(const std::string& pointer, double value, const char* bound, double limit, bool met);

    bool as_json_;
    std::unique_ptr<nlohmann::ordered_json> json_;
};

}  // namespace nancast::bench
