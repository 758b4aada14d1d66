#include "base/io/posix_file_system.h"

#include <sys/resource.h>

#include <array>
#include <csignal>

#include <gmock/gmock.h>

#include "support/temp_directory.h"

namespace footfall::io {
namespace {

class PosixFileSystemTest : public testing::Test {
 protected:
  TempDirectory directory;
  std::filesystem::path path = directory.path() / "file";
  PosixFileSystem file_system;
};

TEST_F(PosixFileSystemTest, ReadsBackAFileLongEnoughForEarlyWriteback) {
  std::string written;
  const auto file = file_system.Create(path).value();
  for (const char letter : {'a', 'b', 'c'}) {
    const std::string piece(3 << 20, letter);
    ASSERT_EQ(file->Write(piece), absl::OkStatus());
    written += piece;
  }
  EXPECT_EQ(file->Sync(), absl::OkStatus());
  EXPECT_EQ(file->Close(), absl::OkStatus());

  std::string read;
  std::array<char, 50'000> buffer{};
  const auto source = file_system.OpenForReading(path).value();
  while (const std::size_t count = source->Read(buffer).value()) read.append(buffer.data(), count);
  EXPECT_TRUE(read == written);
}

TEST_F(PosixFileSystemTest, CreatesFilesThatOnlyTheirOwnerCanRead) {
  using std::filesystem::perms;
  ASSERT_EQ(file_system.Create(path).status(), absl::OkStatus());
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);

  std::filesystem::permissions(path, perms::all);
  ASSERT_EQ(file_system.Create(path).status(), absl::OkStatus());
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(PosixFileSystemTest, DoesNotEmptyAnotherFileThroughALink) {
  WriteFile(path, "kept");
  std::filesystem::create_symlink(path, path.native() + ".tmp");
  EXPECT_FALSE(file_system.Create(path.native() + ".tmp").ok());
  EXPECT_EQ(ReadFile(path), "kept");
}

TEST_F(PosixFileSystemTest, AppendsAtTheEndEvenAfterShortening) {
  WriteFile(path, "one ");
  const auto file = file_system.OpenForAppending(path).value();
  ASSERT_EQ(file->Write("two"), absl::OkStatus());
  EXPECT_EQ(ReadFile(path), "one two");
  ASSERT_EQ(file->Truncate(2), absl::OkStatus());
  ASSERT_EQ(file->Write("ly"), absl::OkStatus());
  EXPECT_EQ(ReadFile(path), "only");
}

TEST_F(PosixFileSystemTest, KnowsWhenAFileIsCutReplacedOrRemoved) {
  const auto is_displaced_after = [&](const auto& change) {
    const auto file = file_system.Create(path).value();
    EXPECT_EQ(file->Write("data"), absl::OkStatus());
    change();
    return file->IsDisplaced();
  };
  EXPECT_FALSE(is_displaced_after([] {}));
  EXPECT_TRUE(is_displaced_after([&] { std::filesystem::resize_file(path, 0); }));
  EXPECT_TRUE(is_displaced_after([&] { std::filesystem::remove(path); }));
  EXPECT_TRUE(is_displaced_after([&] {
    std::filesystem::rename(path, directory.path() / "moved");
    WriteFile(path, "data");
  }));
}

TEST_F(PosixFileSystemTest, CarriesOnWhereADirectoryCannotBeSynced) {
  EXPECT_EQ(file_system.SyncDirectory("/proc"), absl::OkStatus());  // Its fsync gives EINVAL.
}

TEST_F(PosixFileSystemTest, ShorteningANewFileLeavesNoHole) {
  const auto file = file_system.Create(path).value();
  ASSERT_EQ(file->Write("torn"), absl::OkStatus());
  ASSERT_EQ(file->Truncate(0), absl::OkStatus());
  ASSERT_EQ(file->Write("whole"), absl::OkStatus());
  EXPECT_EQ(ReadFile(path), "whole");
}

TEST_F(PosixFileSystemTest, AppendsNeitherToAMissingFileNorThroughALink) {
  EXPECT_EQ(Message(file_system.OpenForAppending(path).status()),
            "cannot append to \"" + path.native() + "\": No such file or directory");
  WriteFile(path, "kept");
  std::filesystem::create_symlink(path, directory.path() / "link");
  EXPECT_FALSE(file_system.OpenForAppending(directory.path() / "link").ok());
}

TEST_F(PosixFileSystemTest, ListsTheNamesInADirectoryInOrder) {
  ASSERT_EQ(file_system.CreateDirectories(path / "b/below"), absl::OkStatus());
  for (const char* name : {"c", ".hidden", "a"}) WriteFile(path / name, "");
  EXPECT_THAT(file_system.List(path).value(), testing::ElementsAre(".hidden", "a", "b", "c"));
  EXPECT_THAT(file_system.List(path / "b/below").value(), testing::IsEmpty());
}

TEST_F(PosixFileSystemTest, AListingIsNotFoundOnlyWhenNothingHasTheName) {
  EXPECT_TRUE(absl::IsNotFound(file_system.List(path).status()));
  const std::filesystem::path link = directory.path() / "link";
  std::filesystem::create_symlink(path, link);
  EXPECT_TRUE(absl::IsFailedPrecondition(file_system.List(link).status()));
  WriteFile(path, "");
  EXPECT_TRUE(absl::IsFailedPrecondition(file_system.List(path).status()));
}

TEST_F(PosixFileSystemTest, SaysNotFoundOnlyWhenNothingHasTheName) {
  const auto is_not_found = [&](const std::filesystem::path& name) {
    const absl::Status status = file_system.OpenForReading(name).status();
    EXPECT_FALSE(status.ok()) << name;
    return absl::IsNotFound(status);
  };
  EXPECT_TRUE(is_not_found(path));
  EXPECT_TRUE(is_not_found(path / "below"));

  const std::filesystem::path link = directory.path() / "link";
  std::filesystem::create_symlink(path, link);
  EXPECT_FALSE(is_not_found(link));
  EXPECT_FALSE(is_not_found(link / "below"));

  WriteFile(path, "");
  EXPECT_FALSE(is_not_found(path / "below"));
}

TEST_F(PosixFileSystemTest, ErrorsGiveThePathAndTheReasonOnOneLine) {
  const std::filesystem::path missing = path / "two\nlines";
  for (const absl::Status& status :
       {file_system.OpenForReading(missing).status(), file_system.Create(missing).status(),
        file_system.Rename(missing, path), file_system.Remove(missing),
        file_system.SyncDirectory(missing), file_system.LockDirectory(missing).status()}) {
    EXPECT_THAT(std::string(Message(status)),
                testing::AllOf(testing::HasSubstr(path.native() + "/two"),
                               testing::EndsWith(": No such file or directory"),
                               testing::Not(testing::HasSubstr("\n"))));
  }
}

TEST_F(PosixFileSystemTest, ADirectoryIsNotReadAsAnEmptyFile) {
  std::array<char, 1> buffer{};
  const auto source = file_system.OpenForReading(directory.path()).value();
  EXPECT_EQ(Message(source->Read(buffer).status()),
            "cannot read \"" + directory.path().native() + "\": Is a directory");
}

TEST_F(PosixFileSystemTest, AWriteThatFitsOnlyInPartFails) {
  const auto file = file_system.Create(path).value();
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{.rlim_cur = 4, .rlim_max = usual.rlim_max};

  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const absl::Status status = file->Write("too long");
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  std::signal(SIGXFSZ, usual_handler);

  EXPECT_EQ(Message(status), "cannot write \"" + path.native() + "\": File too large");
  EXPECT_EQ(ReadFile(path), "too ");
}

}  // namespace
}  // namespace footfall::io
