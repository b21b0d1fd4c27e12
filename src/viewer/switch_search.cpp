#include "viewer/switch_search.h"

#include "raydebug/compare.h"
#include "viewer/survey.h"

namespace nancast::viewer {

SwitchSearch::SwitchSearch(const DeviceFactory& make_device, Worker::Failed gpu_lost,
                           const std::function<void()>& wake)
    : workspace_(make_device), gpu_lost_(std::move(gpu_lost)), worker_(wake) {}

void SwitchSearch::start(const Shot& shot) {
    stop_ = {};
    worker_.start(
        [this, shot, stop = stop_.get_token()]() -> Worker::Finish {
            const auto [device, job] = diagnosis_of(workspace_, shot);
            const auto comparison = compare_frames(device, job, {}, {.abandon = stop});
            const Responsibility found{shot, comparison.responsible(), comparison.changes_values(),
                                       ""};
            return [this, found] {
                if (!is_cancelled()) last_ = found;
            };
        },
        [this, shot](const Error& error) {
            if (!is_cancelled()) last_ = {shot, {}, {}, error.what()};
            if (error.kind() == ErrorKind::device_lost) gpu_lost_(error);
        });
}

}  // namespace nancast::viewer
