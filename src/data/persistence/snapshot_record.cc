#include "data/persistence/snapshot_record.h"

#include <sstream>

#include <spdlog/spdlog.h>

#include "base/io/replace_file.h"
#include "base/words.h"
#include "formats/rdb/decoder.h"

namespace footfall::persistence {
namespace {

constexpr std::size_t kMaxRecordBytes = 16 << 20;

}  // namespace

// A line that has been damaged matches no snapshot, which errs on the side of asking.
absl::Status SnapshotRecord::Read() {
  const absl::StatusOr<std::string> text = ReadText();
  if (!text.ok()) return absl::IsNotFound(text.status()) ? absl::OkStatus() : text.status();
  was_found_ = true;
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines, line);) {
    const auto words = SplitWords(line).value_or(std::vector<std::string>());
    if (words.size() == 3 && (words[2] == "ahead" || words[2] == "behind")) {
      Add({words[0], words[1], words[2] == "ahead"});
    }
  }
  return absl::OkStatus();
}

SnapshotRecord::Verdict SnapshotRecord::Judge(const std::string& name,
                                              const std::string& fingerprint) const {
  Verdict verdict = was_found_ ? Verdict::kStranger : Verdict::kNoRecord;
  for (const SnapshotFile& snapshot : snapshots_) {
    if (snapshot.name != name || snapshot.fingerprint != fingerprint) continue;
    verdict = snapshot.is_ahead ? Verdict::kAhead : Verdict::kBehind;
  }
  return verdict;
}

void SnapshotRecord::Add(const SnapshotFile& snapshot) { snapshots_.push_back(snapshot); }

void SnapshotRecord::Replace(const SnapshotFile& snapshot) {
  std::erase_if(snapshots_, [&](const SnapshotFile& other) { return other.name == snapshot.name; });
  Add(snapshot);
}

void SnapshotRecord::MarkAllBehind() {
  for (SnapshotFile& snapshot : snapshots_) snapshot.is_ahead = false;
}

absl::Status SnapshotRecord::Store() {
  std::string text = "# The snapshots that were last written or loaded beside this log.\n";
  for (const SnapshotFile& snapshot : snapshots_) {
    text += fmt::format("{} {} {}\n", QuoteWord(snapshot.name), snapshot.fingerprint,
                        snapshot.is_ahead ? "ahead" : "behind");
  }
  if (ReadText().value_or("") == text) return absl::OkStatus();
  absl::Status status = files_.CreateDirectories(io::DirectoryOf(path_));
  if (status.ok()) {
    status = io::ReplaceFile(files_, path_, [&](io::Sink& sink) { return sink.Write(text); });
  }
  if (status.ok()) return status;
  spdlog::warn("Cannot record which snapshot belongs beside the log: {}", Message(status));
  return Remove();
}

absl::Status SnapshotRecord::Remove() {
  const absl::Status status = files_.Remove(path_);
  if (!status.ok()) return absl::IsNotFound(status) ? absl::OkStatus() : status;
  return files_.SyncDirectory(io::DirectoryOf(path_));
}

absl::StatusOr<std::string> SnapshotRecord::ReadText() const {
  const auto file = files_.OpenForReading(path_);
  if (!file.ok()) return file.status();
  rdb::Decoder in(**file);
  std::string text(in.Peek(kMaxRecordBytes));
  if (!in.ok()) return absl::FailedPreconditionError(in.status().message());
  return text;
}

}  // namespace footfall::persistence
