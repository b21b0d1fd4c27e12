#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/file.h"

namespace nancast::viewer {

struct FileQuestion {
    enum class Use { open, save, append };

    std::string title;
    Use use = Use::open;
    std::vector<std::string> extensions;  ///< Those listed, as ".ply".

    /// If it throws an Error, the dialog shows that and stays open.
    std::function<void(const Path& file, const std::string& detail)> answer;

    std::string name{};          ///< The name that the dialog starts with.
    std::string detail_label{};  ///< If not empty, the label of a second field.
    std::string detail{};
};

class FileDialog {
public:
    void ask(FileQuestion question);
    bool is_open() const { return question_.answer != nullptr; }
    void close() { question_ = {}; }
    void draw();

private:
    struct Entry {
        bool is_file;
        std::string name;
    };

    void enter(const Path& folder);
    bool draw_entries();
    void confirm();

    FileQuestion question_;
    Path folder_;
    std::vector<Entry> entries_;
    std::string error_;
    Path to_replace_;  ///< The user has been warned that this exists.
    bool wants_focus_ = false;
};

}  // namespace nancast::viewer
