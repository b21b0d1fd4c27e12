#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace nancast {

using Path = std::filesystem::path;

std::string read_file(const Path& path);

/// Reads a text file as UTF-8; see `decode_text`.
std::string read_text(const Path& path);

/// Leaves either the whole new file or the old one, whatever happens, Ctrl-C included.
/// The folder must exist.
void write_file(const Path& path, std::string_view contents);

/// A kill between the last two system calls of `write_file` leaves a hidden file. This removes
/// those whose processes are gone.
void remove_unfinished_files(const Path& folder);

/// Fails now if `write_output` plainly would, so that no long work is done in vain.
void require_writable(const Path& path);

/// Creates the folder and its parents.
void make_folder(const Path& path);

/// The first of these variables that is set, with its text after it; empty if none is.
Path folder_from_environment(std::initializer_list<std::pair<const char*, const char*>> places);

/// The folder of the running program.
Path own_folder();

/// lib/nancast, beside the program in a build folder, and else where it is installed.
Path own_library_folder();

/// With its dot, in lower case: ".ply".
std::string extension_of(const Path& path);

/// Whether the file is in or below one of the folders. A relative one may stand anywhere in its
/// path.
bool lies_in(const Path& file, std::span<const Path> folders);

class ExitCleanup;

/// A fresh folder, removed with all that it holds, also when Ctrl-C ends the process.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    /// Absolute.
    const Path& path() const { return path_; }

private:
    void remove() const;

    Path path_;
    std::unique_ptr<ExitCleanup> cleanup_;
};

}  // namespace nancast
