// A subject's code, made ready for replay and for the watch passes.
#pragma once

#include <map>

#include "base/recent.h"
#include "diagnose/finding.h"
#include "launch/subject.h"
#include "ptx/watch/passes.h"
#include "ptx/watch/preparation.h"

namespace nancast {

enum class WatchPass { nans, origins, unwritten, precision, precision_trace };

/// The scope under -G, where unwritten values survive and variables have names.
Scope debug_scope(Scope scope);

/// Safe to share between threads.
class Build : public ptx::Preparation {
public:
    struct Patched {
        ptx::Suspects suspects;
        std::shared_ptr<const Code> code;
    };

    /// Both keep what they make, for a while.
    static std::shared_ptr<Build> of(const Subject& subject, const Scope& scope);
    /// That of the `debug_scope`, in which folded scalars are unwritten registers again.
    static std::shared_ptr<Build> for_unwritten(const Subject& subject, const Scope& scope);

    Build(const Subject& subject, const Code& compiled, bool unfolds);

    const ptx::Module& module() const { return *untouched->rewritten; }
    const Source& source() const { return untouched->source; }
    std::shared_ptr<const Patched> patched(WatchPass pass);

    /// Whether the user's code asks which thread it is or works with others, so that a pixel can't
    /// be rendered alone.
    bool depends_on_thread() const;

    /// It computes what the compiler's code does. Under -G, library calls are inlined.
    std::shared_ptr<const Code> untouched;

private:
    Recent<WatchPass, std::shared_ptr<const Patched>> patched_{5};
};

/// The lines of a source's files.
class SourceText {
public:
    explicit SourceText(Source source) : source_(std::move(source)) {}

    /// `file` is a name from a line table. The compiler gives all of a statement its first line,
    /// so the text runs on to the statement's end.
    CodeLine line(const std::string& file, uint32_t number);

private:
    Source source_;
    std::map<std::string, std::vector<std::string>> files_;
};

std::string_view without_comment(std::string_view line);

}  // namespace nancast
