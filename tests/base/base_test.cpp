#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "support/files.h"

namespace nancast::test {
namespace {

using namespace std::string_literals;

TEST(File, WritingThroughALinkKeepsTheLink) {
    const ScratchFolder folder;
    std::filesystem::create_symlink(folder.write("real", "old"), folder / "link");
    write_file(folder / "link", "new");
    EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(folder / "real"), "new");
}

TEST(File, AWriteThatRunsOutOfRoomLeavesTheOldFileAndNothingElse) {
    const ScratchFolder folder;
    const std::string path = folder.write("out", "old");
    install_interrupt_handler();
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{100, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string message = error_of([&] { write_file(path, std::string(1000, 'x')); });
    setrlimit(RLIMIT_FSIZE, &before);

    EXPECT_CONTAINS(message, "cannot write " + path);
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(FileDeathTest, AKillDuringAWriteLeavesTheOldFileAndNothingElse) {
    const ScratchFolder folder;
    if (close(open(folder.path().c_str(), O_WRONLY | O_TMPFILE, 0600)) != 0)
        GTEST_SKIP() << "this file system has no nameless files";
    const auto write_until_killed = [](const Path& path) {
        // The limit raises its signal once the first 100 bytes are written.
        std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
        const rlimit small{100, 100};
        setrlimit(RLIMIT_FSIZE, &small);
        write_file(path, std::string(1000, 'x'));
    };
    for (const std::string& path : {folder.write("old", "old"), folder / "new"}) {
        EXPECT_EXIT(write_until_killed(path), testing::KilledBySignal(SIGKILL), "");
    }
    EXPECT_EQ(read_file(folder / "old"), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, AFolderIsNamedAsSuch) {
    const ScratchFolder folder;
    EXPECT_CONTAINS(error_of([&] { read_file(folder.path()); }), "directory");
    EXPECT_CONTAINS(error_of([&] { require_writable(folder.path()); }), "folder");
}

TEST(Text, DecodesWhatWindowsSaves) {
    EXPECT_EQ(decode_text("\xef\xbb\xbfv 1", "a"), "v 1");
    EXPECT_EQ(decode_text("\xff\xfev\0\xe9\0\x3d\xd8\x00\xde"s, "a"), "v\u00e9\U0001F600");
    EXPECT_EQ(decode_text("\xfe\xff\0v\0 "s, "a"), "v ");
    EXPECT_EQ(decode_text("# \xe9\0"s, "a"), "# \xe9\0"s);
    EXPECT_CONTAINS(error_of([] { decode_text("v\0 \0"s, "a"); }), "a: not text, or UTF-16");
    EXPECT_CONTAINS(error_of([] { decode_text("\xff\xfe\x3d\xd8", "a"); }), "not valid UTF-16");
}

TEST(Text, QuotesForTheShell) {
    EXPECT_EQ(shell_quote("a/b.ply"), "a/b.ply");
    EXPECT_EQ(shell_quote("it's $HOME"), "'it'\\''s $HOME'");
    EXPECT_EQ(shell_quote(""), "''");
}

TEST(Text, Counts) {
    EXPECT_EQ(counted(1, "pixel"), "1 pixel");
    EXPECT_EQ(counted(1002003, "vertex", "vertices"), "1,002,003 vertices");
}

}  // namespace
}  // namespace nancast::test
