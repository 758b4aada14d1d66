#include "io/data_directory.h"

#include <gmock/gmock.h>

#include "support/temp_directory.h"
#include "unit/io/recording_file_system.h"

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
  for (const std::string step : {"create", "close", "remove"}) {
    RecordingFileSystem failing(step);
    EXPECT_EQ(OpenDataDirectory(failing, path).status(),
              Error("the data directory cannot be written: {} failed", step));
    EXPECT_EQ(OpenDataDirectory(file_system, path).status(), absl::OkStatus());
    EXPECT_TRUE(std::filesystem::is_empty(path));
  }
}

}  // namespace
}  // namespace footfall::io
