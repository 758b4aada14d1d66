// A pipe from a snapshot job to a reader that may be slow, such as a replica.
//
// The job waits for the reader, which takes no disk and little memory, until some other job needs
// the queue. From then on, the rest goes through a file, so the job can end at the speed of the
// disk. The file has no name, and its room is given back when the spool is destroyed.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::persistence {

// For one thread that writes, and one that reads.
class Spool final : public io::Sink {
 public:
  // `is_in_the_way` is asked, with no lock held, for as long as the writer waits.
  Spool(io::FileSystem& files, std::filesystem::path path, std::function<bool()> is_in_the_way)
      : files_(files), path_(std::move(path)), is_in_the_way_(std::move(is_in_the_way)) {}

  // If the disk takes nothing, it goes on waiting for the reader: other jobs would fail anyway. If
  // the disk fills up later, it fails, so that they get the room back.
  absl::Status Write(std::string_view bytes) override;
  // Must be the writer's last call.
  void Finish();

  // Waits for the next piece, which is empty only after the last.
  absl::StatusOr<std::string> Read();

  // Either side may give up. The other's calls then fail with `cause`, which must not be OK.
  void Abort(const absl::Status& cause);

 private:
  absl::Status WritePiece(std::string_view piece);
  absl::Status StartFile(std::string_view piece);

  io::FileSystem& files_;
  const std::filesystem::path path_;
  const std::function<bool()> is_in_the_way_;
  std::unique_ptr<io::WritableFile> file_in_;
  std::unique_ptr<io::Source> file_out_;  // The reader may use it once the file has had bytes.

  std::mutex mutex_;  // Never held during I/O.
  std::condition_variable changed_;
  std::deque<std::string> pieces_;  // They come before all that is in the file.
  std::uint64_t unread_file_bytes_ = 0;
  bool finished_ = false;
  absl::Status failure_;  // Only Unshared copies leave the mutex.
};

}  // namespace footfall::persistence
