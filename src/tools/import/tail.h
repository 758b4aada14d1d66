#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include <absl/functional/function_ref.h>

#include "base/status.h"

namespace footfall::importer {

// An open file that may grow, be renamed, or be cut back to nothing and written again.
class Tail {
 public:
  static absl::StatusOr<std::unique_ptr<Tail>> Open(const std::filesystem::path& path);
  explicit Tail(int descriptor) : descriptor_(descriptor) {}
  Tail(const Tail&) = delete;
  ~Tail();

  std::uint64_t inode() const;

  // Gives `take` the whole lines that have been added. False if what was read before is no longer
  // there: the next call then starts from the beginning.
  absl::StatusOr<bool> Read(absl::FunctionRef<absl::Status(std::string_view)> take);

 private:
  const int descriptor_;
  std::uint64_t offset_ = 0;
  // The bytes just before the offset. The size alone would miss a file that has grown back.
  std::string latest_;
  std::string unfinished_;  // A line without its end.
};

}  // namespace footfall::importer
