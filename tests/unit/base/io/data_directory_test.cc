#include "base/io/data_directory.h"

#include <gmock/gmock.h>

#include "base/io/posix_file_system.h"
#include "support/simulated_file_system.h"
#include "support/temp_directory.h"

namespace footfall::io {
namespace {

class DataDirectoryTest : public testing::Test {
 protected:
  TempDirectory root;
  std::filesystem::path path = root.path() / "data";
  PosixFileSystem file_system;
};

TEST_F(DataDirectoryTest, IsCreatedWithItsParentsAndLeftEmpty) {
  EXPECT_EQ(OpenDataDirectory(file_system, path / "a/b/").status(), absl::OkStatus());
  EXPECT_TRUE(std::filesystem::is_empty(path / "a/b"));
}

TEST_F(DataDirectoryTest, HasOneUserAtATimeUnderAnyName) {
  const std::filesystem::path alias = root.path() / "alias";
  std::filesystem::create_directory_symlink(path, alias);
  {
    const auto lock = OpenDataDirectory(file_system, path);
    ASSERT_EQ(lock.status(), absl::OkStatus());
    EXPECT_EQ(Message(OpenDataDirectory(file_system, alias).status()),
              "another Footfall is using the directory \"" + alias.native() + '"');
  }
  EXPECT_EQ(OpenDataDirectory(file_system, alias).status(), absl::OkStatus());
}

TEST_F(DataDirectoryTest, CannotBeAFile) {
  WriteFile(path, "precious");
  EXPECT_EQ(Message(OpenDataDirectory(file_system, path).status()),
            "cannot create the directory \"" + path.native() + "\": Not a directory");
  EXPECT_EQ(ReadFile(path), "precious");
}

TEST_F(DataDirectoryTest, IsRefusedAndUnlockedIfItCannotBeWritten) {
  test::SimulatedFileSystem disk;
  for (const std::string action : {"create", "close", "remove"}) {
    disk.set_hook([&](const test::SimulatedFileSystem::Step& step) {
      return step.action == action ? Error("{} failed", action) : absl::OkStatus();
    });
    EXPECT_EQ(OpenDataDirectory(disk, path).status(),
              Error("the data directory cannot be written: {} failed", action));
    disk.set_hook(nullptr);
    EXPECT_EQ(OpenDataDirectory(disk, path).status(), absl::OkStatus());
    EXPECT_THAT(disk.List(path).value(), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace footfall::io
