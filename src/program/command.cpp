#include "program/command.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"
#include "compile/nvcc_cache.h"

namespace nancast::program {
namespace {

/// A fatbin holds its PTX without comments or indentation. Empty for a file that is no PTX.
std::string essence_of(const Path& ptx) {
    try {
        return content_hash(ptx::print(ptx::parse(read_file(ptx))));
    } catch (const Error&) {
        return "";
    }
}

Path build_folder(const std::string& key, const Path& journal_folder) {
    std::error_code error;
    const Path cache = DiskCache::usual_folder();
    const Path kept =
        cache.empty() ? Path() : weakly_canonical(absolute(cache), error) / "builds" / key;
    create_directories(kept, error);
    return error ? journal_folder / "builds" : kept;
}

/// Whether a source has changed since the call, which may have been an earlier run's.
bool is_outdated(const NvccCall& call, const Path& compilation) {
    return std::ranges::any_of(plan_again(call, {}).units, [&](const Path& unit) {
        std::error_code error;
        return last_write_time(call.folder / unit, error) > last_write_time(compilation, error);
    });
}

}  // namespace

CommandBuilds::CommandBuilds(const Variant& variant, const std::string& arch, bool on_gpu,
                             const Path& journal_folder)
    : variant_(variant),
      journal_folder_(journal_folder),
      settings_{{}, arch, variant_flags(variant), !on_gpu} {
    const std::string key = cache_key({std::filesystem::current_path().native(), arch,
                                       join(settings_.flags, " "), on_gpu ? "gpu" : "emulator"});
    settings_.folder = build_folder(key, journal_folder);
    make_folder(settings_.jit_folder());
    write_math_wrappers(settings_.wrapper_folder(), false);
}

std::vector<std::string> CommandBuilds::environment() const {
    const Path& folder = settings_.folder;
    // Without `force`, an extension that is built in place stays as another variant left it.
    const Path setuptools = journal_folder_ / "setup.cfg";
    write_file(setuptools, fmt::format("[build]\nbuild_base={}\n[build_ext]\nforce=1\n",
                                       replace_all((folder / "setuptools").native(), "%", "%%")));
    std::vector<std::string> settings{
        "TORCH_EXTENSIONS_DIR=" + (folder / "torch").string(),
        "CUPY_CACHE_DIR=" + (folder / "cupy").string(),
        "TRITON_CACHE_DIR=" + (settings_.jit_folder() / "triton").string(),
        "DIST_EXTRA_CONFIG=" + setuptools.string(),
        // It would not see the flags, and keep their code for the user.
        "CCACHE_DISABLE=1"};
    if (!settings_.shares_runtime) return settings;

    // A static runtime opens the driver by this name, and the stand-in then says what is wrong.
    const Path drivers = journal_folder_ / "driver";
    make_folder(drivers);
    create_symlink(preloaded_library("runtime"), drivers / "libcuda.so.1");
    std::vector<std::string> libraries{drivers};
    if (const char* users = std::getenv("LD_LIBRARY_PATH"); users && *users != 0)
        libraries.emplace_back(users);
    for (const Path& nvcc : find_nvccs()) {
        if (!runtime_folder(nvcc).empty()) libraries.push_back(runtime_folder(nvcc));
    }
    settings.push_back("LD_LIBRARY_PATH=" + join(libraries, ":"));
    return settings;
}

std::set<Path> CommandBuilds::compilations_of(const SavedCapture& capture) const {
    if (!compilations_) {
        compilations_.emplace();
        for (const Path& home : {journal_folder_, settings_.folder}) {
            std::error_code none;
            for (const Path& file :
                 std::filesystem::recursive_directory_iterator(home / compilations_name, none)) {
                if (file.extension() == ".ptx")
                    compilations_->emplace(essence_of(file), file.parent_path());
            }
        }
    }
    std::set<Path> found;
    for (const std::string& unit : capture.unit_files) {
        // Calls that made the same code are as good as each other, and this run's come first.
        const std::string essence = essence_of(capture.folder / unit);
        if (compilations_->contains(essence))
            found.insert(compilations_->lower_bound(essence)->second);
    }
    return found;
}

bool CommandBuilds::has_compiled(const SavedCapture& capture) const {
    return !compilations_of(capture).empty();
}

std::vector<NvccCall> CommandBuilds::calls_for(const SavedCapture& capture) const {
    std::vector<NvccCall> calls;
    for (const Path& compilation : compilations_of(capture)) {
        if (std::optional<NvccCall> call = NvccCall::read(compilation))
            calls.push_back(std::move(*call));
    }
    return calls;
}

std::vector<Code> CommandBuilds::units(const Variant& variant, const SavedCapture& capture,
                                       const ProgramFiles& files) const {
    std::vector<Code> units;
    for (const Path& compilation : compilations_of(capture)) {
        if (const std::optional<NvccCall> call = NvccCall::read(compilation)) {
            if (is_outdated(*call, compilation)) fail("its source has changed since it was built");
            for (Code& unit : compile_units(*call, variant, files))
                units.push_back(std::move(unit));
        } else if (variant == under_debug(variant_) && exists(compilation / debug_ptx_name)) {
            units.push_back(code_of(files, read_file(compilation / debug_ptx_name)));
        } else {
            fail("NVRTC compiled it, and has not done so as {}", variant_name(variant));
        }
    }
    if (units.empty()) fail("that takes a -G build, or an nvcc that runs inside the command");
    return units;
}

}  // namespace nancast::program
