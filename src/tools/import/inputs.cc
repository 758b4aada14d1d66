#include "tools/import/inputs.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <utility>

#include "tools/import/progress.h"

namespace footfall::importer {
namespace {

constexpr std::string_view kStandardInput = "-";

std::string InputName(const std::string& path) {
  return path == kStandardInput ? "standard input" : path;
}

class InputFile final : public io::Source {
 public:
  InputFile(std::FILE* file, Progress& progress) : file_(file), progress_(progress) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override {
    if (file_ != stdin) std::fclose(file_);
  }

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_);
    if (std::ferror(file_) != 0) return SystemError(errno, "cannot read");
    progress_.Advance(count);
    return count;
  }

 private:
  std::FILE* file_;
  Progress& progress_;
};

// Empty if one of them is a pipe.
absl::StatusOr<std::optional<std::uint64_t>> TotalBytes(std::span<const std::string> paths) {
  std::uint64_t total = 0;
  bool known = true;
  for (const std::string& path : paths) {
    struct stat facts {};
    if ((path == kStandardInput ? fstat(fileno(stdin), &facts) : stat(path.c_str(), &facts)) != 0) {
      return SystemError(errno, InputName(path));
    }
    if (S_ISDIR(facts.st_mode)) return Error("{} is a folder; name its files", InputName(path));
    known &= S_ISREG(facts.st_mode);
    total += facts.st_size;
  }
  return known ? std::optional(total) : std::nullopt;
}

}  // namespace

absl::Status ForEachInput(std::span<const std::string> paths, std::ostream* terminal,
                          InputReader read) {
  const absl::StatusOr<std::optional<std::uint64_t>> total_bytes = TotalBytes(paths);
  if (!total_bytes.ok()) return total_bytes.status();
  Progress progress(terminal, *total_bytes);
  for (const std::string& path : paths) {
    std::FILE* file = path == kStandardInput ? stdin : std::fopen(path.c_str(), "rb");
    if (file == nullptr) return SystemError(errno, path);
    FOOTFALL_RETURN_IF_ERROR(read(InputName(path), std::make_unique<InputFile>(file, progress)));
  }
  return absl::OkStatus();
}

}  // namespace footfall::importer
