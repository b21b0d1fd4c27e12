#pragma once

namespace nancast::viewer {

struct PanelSize {
    float ems;
    bool is_folded = false;

    bool operator==(const PanelSize&) const = default;
};

/// How much room the panels round the picture take.
struct PanelSizes {
    /// As they were last stored; the defaults if they never were, or can't be read.
    static PanelSizes remembered();
    /// In the user's folder of settings. Fails if that can't be written.
    void store() const;

    /// Folds all, unless all are folded.
    void fold_or_unfold();

    PanelSize controls{17.5F}, findings{21.5F}, source{12};

    bool operator==(const PanelSizes&) const = default;
};

}  // namespace nancast::viewer
