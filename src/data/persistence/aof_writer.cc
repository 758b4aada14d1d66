#include "data/persistence/aof_writer.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "formats/aof/frame.h"

namespace footfall::persistence {
namespace {

// How soon a failed write is tried again, and changes that no client waits for are written.
constexpr auto kTick = std::chrono::milliseconds(100);
constexpr std::int64_t kSyncPeriodMs = 1000;
constexpr std::int64_t kMostAtRiskMs = 2000;
constexpr std::size_t kKeptFrameBytes = std::size_t{1} << 20;

bool HasPassed(std::int64_t period_ms, std::optional<std::int64_t> since_ms, const Clock& clock) {
  return since_ms && clock.SteadyMillis() - *since_ms >= period_ms;
}

}  // namespace

AofWriter::AofWriter(changes::Stream& stream, const AofDirectory& directory, const Clock& clock,
                     const CurrentOptions& options)
    : stream_(stream),
      directory_(directory),
      clock_(clock),
      options_(options),
      thread_(&AofWriter::Run, this) {}

absl::Status AofWriter::failure() const {
  const std::lock_guard lock(mutex_);
  return Unshared(failure_);
}

bool AofWriter::broken() const {
  const std::lock_guard lock(mutex_);
  return broken_;
}

bool AofWriter::Commit(changes::Position position, SyncPolicy policy) {
  const auto answerable = [&] {
    const std::lock_guard lock(mutex_);
    return !stopped_ && position <= Answerable(policy);
  };
  if (answerable()) return true;
  if (policy == SyncPolicy::kAlways || failing()) return false;
  WritePending();
  return answerable();
}

void AofWriter::Await(changes::Position position, Done done) {
  const std::lock_guard lock(mutex_);
  waiters_.push_back({position, std::move(done)});
  Wake();
}

absl::Status AofWriter::Flush() {
  WritePending();
  CheckFiles();
  Sync();
  return failure();
}

void AofWriter::SwitchTo(std::unique_ptr<io::WritableFile> file, std::uint64_t size_bytes,
                         bool has_opening_frame) {
  const std::scoped_lock lock(sync_mutex_, write_mutex_);
  const std::lock_guard state_lock(mutex_);
  if (stopped_) return;
  file_.swap(file);  // The old one is closed after the locks have gone.
  file_bytes_ = size_bytes;
  has_opening_frame_ = has_opening_frame;
  frame_.clear();
  written_ = synced_ = stream_.SkipToCut();
  unsynced_since_ms_.reset();
  broken_ = displaced_ = false;
  SetFailure(absl::OkStatus());
  on_ = true;
  Wake();
}

void AofWriter::StayInFile() {
  on() ? stream_.RemoveCut() : stream_.Disable();
  const std::lock_guard lock(mutex_);
  Wake();
}

void AofWriter::Break(const absl::Status& cause) {
  std::unique_lock lock(mutex_);
  broken_ = true;
  lock.unlock();
  directory_.MarkForRewrite();
  lock.lock();
  SetFailure(cause);
  Wake();
}

void AofWriter::Close(std::function<void()> done) {
  const std::lock_guard lock(mutex_);
  on_closed_ = std::move(done);
  Wake();
}

void AofWriter::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    Wake();
  }
  if (const absl::Status status = CloseFile(); !status.ok()) {
    spdlog::error("The end of the log may not be on disk: {}", Message(status));
  }
}

void AofWriter::Join() {
  Stop();
  if (thread_.joinable()) thread_.join();
}

void AofWriter::TurnOff() {
  if (const absl::Status status = CloseFile(); !status.ok()) {
    spdlog::error("The log's end may not be on disk: {}", Message(status));
  }
  const std::lock_guard lock(mutex_);
  broken_ = false;
  SetFailure(absl::OkStatus());
}

absl::Status AofWriter::CloseFile() {
  absl::Status status = Flush();
  const std::scoped_lock lock(sync_mutex_, write_mutex_);
  stream_.Disable();
  frame_.clear();
  frame_.shrink_to_fit();
  if (file_ != nullptr) status.Update(std::exchange(file_, nullptr)->Close());
  const std::lock_guard state_lock(mutex_);
  on_ = on_ && stopped_;
  return status;
}

void AofWriter::Run() {
  std::int64_t checked_ms = 0;
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    woken_.wait(lock, [&] { return wanted_ || on(); });
    woken_.wait_for(lock, kTick, [&] { return wanted_; });
    wanted_ = false;
    const std::function<void()> on_closed = std::exchange(on_closed_, nullptr);
    lock.unlock();
    if (on_closed) {
      TurnOff();
      on_closed();
    }
    WritePending();
    AnswerWaiters();
    if (HasPassed(kTick.count(), checked_ms, clock_)) {
      CheckFiles();
      checked_ms = clock_.SteadyMillis();
    }
    if (SyncIsDue()) {
      Sync();
      AnswerWaiters();
    }
    lock.lock();
  }
}

void AofWriter::WritePending() {
  const std::lock_guard lock(write_mutex_);
  if (file_ == nullptr || broken()) return;
  // A frame that failed goes first, and unchanged: after a power loss, the file may hold any mix of
  // the two attempts.
  if (!frame_.empty()) {
    absl::Status status = file_->Truncate(file_bytes_);
    if (!status.ok() || !WriteFrame().ok()) return;
  }
  frame_.resize(aof::kFrameHeaderBytes);
  frame_end_ = stream_.Take(frame_);
  // Only once the load has fallen, or a busy server would get new memory for each frame.
  if (frame_.capacity() > kKeptFrameBytes && frame_.size() < frame_.capacity() / 8)
    frame_.shrink_to_fit();
  if (frame_.size() == aof::kFrameHeaderBytes) return frame_.clear();
  std::ranges::copy(aof::FrameHeader(std::string_view{frame_}.substr(aof::kFrameHeaderBytes)),
                    frame_.begin());
  WriteFrame().IgnoreError();
}

// Needs the write mutex. Records the outcome too.
absl::Status AofWriter::WriteFrame() {
  // If another program's file has been emptied, a frame would hide that from the next start.
  if (!has_opening_frame_ && file_->IsDisplaced()) return NoteDisplaced(directory_.path());
  absl::Status status = file_->Write(frame_);
  if (file_->IsDisplaced()) return NoteDisplaced(directory_.path());
  if (status.ok()) {
    file_bytes_ += frame_.size();
    frame_.clear();
  } else {
    // Gives the room back, and leaves a sound file to anyone who copies it. A retry does it again.
    file_->Truncate(file_bytes_).IgnoreError();
  }

  const std::lock_guard lock(mutex_);
  if (!broken_) SetFailure(status);
  if (!status.ok()) return status;
  written_ = frame_end_;
  if (!unsynced_since_ms_) unsynced_since_ms_ = clock_.SteadyMillis();
  return status;
}

// A write looks only at its own file, and an idle server would not look at all.
void AofWriter::CheckFiles() {
  const std::lock_guard lock(write_mutex_);
  if (file_ == nullptr || displaced_) return;
  const std::optional<std::filesystem::path> lost =
      file_->IsDisplaced() ? directory_.path() : directory_.FindMissingFile();
  if (lost) NoteDisplaced(*lost).IgnoreError();
}

// Needs the write mutex. Unlike Break it leaves no marker, since the directory may be another's.
absl::Status AofWriter::NoteDisplaced(const std::filesystem::path& path) {
  absl::Status cause = absl::DataLossError(
      fmt::format("{}: a file of the log has been removed, replaced or cut", path.string()));
  const std::lock_guard lock(mutex_);
  broken_ = displaced_ = true;
  SetFailure(cause);
  Wake();
  return cause;
}

bool AofWriter::SyncIsDue() const {
  const SyncPolicy policy = options_().appendfsync;
  const std::lock_guard lock(mutex_);
  if (policy == SyncPolicy::kNever) return false;
  return HasPassed(policy == SyncPolicy::kAlways ? 0 : kSyncPeriodMs, unsynced_since_ms_, clock_);
}

void AofWriter::Sync() {
  const std::lock_guard sync_lock(sync_mutex_);
  std::unique_lock lock(mutex_);
  if (file_ == nullptr || broken_ || !unsynced_since_ms_) return;
  const changes::Position position = written_;
  syncing_since_ms_ = std::exchange(unsynced_since_ms_, std::nullopt);
  lock.unlock();

  const absl::Status status = file_->Sync();
  if (!status.ok()) Break(status);

  lock.lock();
  syncing_since_ms_.reset();
  if (status.ok()) synced_ = position;
}

// Needs the mutex.
changes::Position AofWriter::Answerable(SyncPolicy policy) const {
  if (!on()) return UINT64_MAX;
  if (broken_ || policy == SyncPolicy::kAlways) return synced_;
  const auto oldest_ms = syncing_since_ms_ ? syncing_since_ms_ : unsynced_since_ms_;
  const bool overdue =
      policy == SyncPolicy::kEverySecond && HasPassed(kMostAtRiskMs, oldest_ms, clock_);
  return overdue ? synced_ : written_;
}

void AofWriter::AnswerWaiters() {
  const SyncPolicy policy = options_().appendfsync;
  std::unique_lock lock(mutex_);
  if (waiters_.empty() || stopped_) return;
  const changes::Position answerable = Answerable(policy);
  const absl::Status failure = Unshared(failure_);
  // A failed write does not spoil those before it, whose sync may be still to come.
  const changes::Position hopeful = failure.ok() ? UINT64_MAX : broken_ ? 0 : written_;
  const auto settled = std::ranges::partition(waiters_, [&](const Waiter& waiter) {
    return waiter.position > answerable && waiter.position <= hopeful;
  });
  const std::vector<Waiter> answered(std::make_move_iterator(settled.begin()),
                                     std::make_move_iterator(settled.end()));
  waiters_.erase(settled.begin(), settled.end());
  lock.unlock();

  for (const Waiter& waiter : answered) {
    waiter.done(waiter.position <= answerable ? absl::OkStatus() : failure);
  }
}

// Needs the mutex.
void AofWriter::SetFailure(const absl::Status& failure) {
  if (failure.ok() && failure_.ok()) return;
  if (failure.ok()) {
    spdlog::warn("Writes are accepted again");
  } else if (failure_.ok()) {
    spdlog::error("Writes are refused until the log can be written: {}", Message(failure));
  }
  failure_ = Unshared(failure);
  failing_ = !failure.ok();
}

// Needs the mutex.
void AofWriter::Wake() {
  wanted_ = true;
  woken_.notify_one();
}

}  // namespace footfall::persistence
