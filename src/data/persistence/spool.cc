#include "data/persistence/spool.h"

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace footfall::persistence {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
constexpr std::size_t kMostPiecesInMemory = 4;
constexpr auto kAskingPeriod = std::chrono::milliseconds(50);

}  // namespace

absl::Status Spool::Write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    FOOTFALL_RETURN_IF_ERROR(WritePiece(bytes.substr(at, kPieceBytes)));
  }
  return absl::OkStatus();
}

absl::Status Spool::WritePiece(std::string_view piece) {
  const auto can_go_on = [&] { return !failure_.ok() || pieces_.size() < kMostPiecesInMemory; };
  if (file_in_ != nullptr) FOOTFALL_RETURN_IF_ERROR(file_in_->Write(piece));
  std::unique_lock lock(mutex_);
  while (file_in_ == nullptr && !can_go_on()) {
    lock.unlock();
    const bool is_in_file = is_in_the_way_() && StartFile(piece).ok();
    lock.lock();
    if (!is_in_file) changed_.wait_for(lock, kAskingPeriod, can_go_on);
  }
  if (file_in_ != nullptr) {
    unread_file_bytes_ += piece.size();
  } else {
    pieces_.emplace_back(piece);
  }
  changed_.notify_all();
  return Unshared(failure_);
}

absl::Status Spool::StartFile(std::string_view piece) {
  auto in = files_.Create(path_);
  if (!in.ok()) return in.status();
  auto out = files_.OpenForReading(path_);
  files_.Remove(path_).IgnoreError();  // The next spool would empty it.
  if (!out.ok()) return out.status();
  FOOTFALL_RETURN_IF_ERROR((*in)->Write(piece));
  file_in_ = *std::move(in);
  file_out_ = *std::move(out);
  return absl::OkStatus();
}

void Spool::Finish() {
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

absl::StatusOr<std::string> Spool::Read() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return !failure_.ok() || !pieces_.empty() || unread_file_bytes_ > 0 || finished_;
  });
  if (!failure_.ok()) return Unshared(failure_);
  std::string piece;
  if (!pieces_.empty()) {
    piece = std::move(pieces_.front());
    pieces_.pop_front();
    changed_.notify_all();
  } else if (unread_file_bytes_ > 0) {
    piece.resize(std::min<std::uint64_t>(unread_file_bytes_, kPieceBytes));
    lock.unlock();
    const absl::StatusOr<std::size_t> count = file_out_->Read(piece);
    if (!count.ok()) return count.status();
    if (*count == 0) return absl::DataLossError(path_.string() + " has been cut");
    piece.resize(*count);
    lock.lock();
    unread_file_bytes_ -= *count;
  }
  return piece;
}

void Spool::Abort(const absl::Status& cause) {
  const std::lock_guard lock(mutex_);
  if (failure_.ok()) failure_ = Unshared(cause);
  changed_.notify_all();
}

}  // namespace footfall::persistence
