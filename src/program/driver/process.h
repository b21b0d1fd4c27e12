// What this library knows of the program that it is in.
#pragma once

#include <map>
#include <mutex>

#include "program/capture/compilation.h"
#include "program/driver/gpu_backend.h"

namespace nancast::program {

/// A module or a library that the program has loaded.
struct LoadedImage {
    const void* bytes = nullptr;  ///< Until its PTX has been read.
    LoadedCode code;
    std::string fault;               ///< Why its PTX could not be read.
    std::vector<Address> variables;  ///< Those that the monitor was told of.
};

struct Process {
    /// Whether the calling thread's context is the one that is watched, which is the first.
    bool is_in_watched_context();

    GpuBackend* backend = nullptr;
    std::unique_ptr<Monitor> monitor;  ///< Null unless nancast started the program.
    CUcontext context = nullptr;
    int graphs_being_recorded = 0;

    std::vector<std::unique_ptr<LoadedImage>> images;  ///< The monitor points to their code.
    std::map<const void*, LoadedImage*> image_of;      ///< By CUmodule or CUlibrary.
    std::map<CUgraphicsResource, Address> mapped_resources;
    std::map<void*, Path> nvrtc_folders;  ///< Of each program's file, until it is compiled.
};

const BuildSettings& build_settings();

/// The process, for one thread at a time.
class LockedProcess {
public:
    LockedProcess();

    Process* operator->() const { return &process_; }
    Process& operator*() const { return process_; }

    /// The monitor, if it is to hear of a call with that result; else null.
    Monitor* monitor_after(CUresult result) const {
        return result == CUDA_SUCCESS && process_.is_in_watched_context() ? process_.monitor.get()
                                                                          : nullptr;
    }

private:
    std::unique_lock<std::recursive_mutex> lock_;
    Process& process_;
};

}  // namespace nancast::program
