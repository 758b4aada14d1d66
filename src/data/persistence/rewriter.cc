#include "data/persistence/rewriter.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::persistence {
namespace {

// Each attempt on a working log adds a file to it, so those back off.
constexpr std::int64_t kFirstRetryDelayMs = 1000;
constexpr std::int64_t kLongestRetryDelayMs = 3'600'000;

}  // namespace

Rewriter::Rewriter(Image::Source& images, changes::Stream& stream, LogWriter& writer,
                   LogDirectory& directory, io::FileSystem& files, const Clock& clock,
                   const CurrentOptions& options)
    : images_(images),
      stream_(stream),
      writer_(writer),
      directory_(directory),
      files_(files),
      clock_(clock),
      options_(options),
      thread_(&Rewriter::Run, this) {}

Rewriter::~Rewriter() {
  Stop();
  thread_.join();
}

void Rewriter::Resume(LogDirectory::File last, std::span<const aof::FileSummary> files) {
  stream_.Cut();  // No other thread uses the keyspace yet.
  writer_.SwitchTo(std::move(last), files.back().good_bytes);
  const std::lock_guard lock(mutex_);
  log_wanted_ = true;
  if (directory_.manifest()->base) status_.base_bytes = files.front().good_bytes;
  for (const aof::FileSummary& file : files.first(files.size() - 1)) {
    status_.total_bytes += file.good_bytes;
  }
}

bool Rewriter::Schedule() {
  const std::lock_guard lock(mutex_);
  if (status_.rewriting) return false;
  status_.scheduled = true;
  work_arrived_.notify_one();
  return true;
}

void Rewriter::FollowSettings(Done done) {
  std::unique_lock lock(mutex_);
  const bool wanted = WantsLog();
  if (wanted == log_wanted_ && wanted == writer_.on()) {
    lock.unlock();
    return done(absl::OkStatus());
  }
  if (!wanted) cancelled_ = true;
  status_.scheduled = wanted && !(log_wanted_ && status_.rewriting);
  waiting_.push_back(std::move(done));
  work_arrived_.notify_one();
}

bool Rewriter::WithLogOff(absl::FunctionRef<void()> action) {
  {
    const std::lock_guard lock(mutex_);
    suspended_ = is_behind_data_ = true;
  }
  const auto is_off = std::make_shared<std::atomic<bool>>(false);
  FollowSettings([is_off](const absl::Status&) { *is_off = true; });
  for (; !*is_off; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const std::lock_guard lock(mutex_);
    if (stopping_) return false;
  }
  action();
  suspended_ = false;
  FollowSettings([this](const absl::Status&) { NoteIfCaughtUp(); });
  return true;
}

void Rewriter::NoteIfCaughtUp() {
  const std::lock_guard lock(mutex_);
  if (!suspended_ && (writer_.on() || !options_().appendonly)) is_behind_data_ = false;
}

void Rewriter::CheckNeed() {
  NoteIfCaughtUp();
  const Options options = options_();
  if (!WantsLog()) return;
  const bool urgent = !writer_.on() || writer_.broken();
  const std::lock_guard lock(mutex_);
  if (status_.rewriting || (!urgent && !HasOutgrownBase(options))) return;
  const std::int64_t delay_ms =
      urgent ? std::min(retry_delay_ms_, kFirstRetryDelayMs) : retry_delay_ms_;
  if (std::abs(clock_.NowMillis() - attempt_ended_ms_) < delay_ms) return;
  status_.scheduled = true;
  work_arrived_.notify_one();
}

// Needs the mutex.
bool Rewriter::HasOutgrownBase(const Options& options) const {
  const std::uint64_t bytes = status_.total_bytes + writer_.file_bytes();
  const double factor = 1 + options.auto_aof_rewrite_percentage / 100.0;
  return options.auto_aof_rewrite_percentage > 0 && bytes > options.auto_aof_rewrite_min_size &&
         static_cast<double>(bytes) >= factor * static_cast<double>(status_.base_bytes);
}

void Rewriter::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  status_.scheduled = false;
}

void Rewriter::Stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  cancelled_ = true;
  work_arrived_.notify_one();
}

RewriteStatus Rewriter::status() const {
  const std::lock_guard lock(mutex_);
  RewriteStatus status = status_;
  status.total_bytes += writer_.file_bytes();
  // With nothing to wait for, it is as good as started.
  if (status.scheduled && !status.rewriting && !images_.busy()) {
    status.scheduled = false;
    status.rewriting = true;
    status.attempt_started_ms = clock_.NowMillis();
  }
  return status;
}

void Rewriter::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [&] { return stopping_ || status_.scheduled || !waiting_.empty(); });
    if (stopping_) return;
    const std::vector<Done> waiting = std::exchange(waiting_, {});
    const bool log_wanted = log_wanted_ = WantsLog();
    const bool rewrite = status_.scheduled |= log_wanted && !writer_.on();
    cancelled_ = false;
    lock.unlock();

    if (!log_wanted && writer_.on()) {
      const absl::Status closed = writer_.Close();
      if (!closed.ok()) spdlog::error("The log's end may not be on disk: {}", Message(closed));
    }
    const absl::Status result = rewrite ? Rewrite(log_wanted) : absl::OkStatus();
    for (const Done& done : waiting) done(result);
    lock.lock();
  }
}

absl::Status Rewriter::Rewrite(bool log_wanted) {
  // Writes wait from the cut until what came before it is synced, so leave little for then.
  writer_.Flush().IgnoreError();
  std::unique_ptr<Image> image = AwaitImage(log_wanted);
  if (image == nullptr) return absl::CancelledError("it was cancelled");
  absl::Status result = ReplaceFiles(*image, log_wanted);
  if (!result.ok()) writer_.StayInFile();
  image.reset();
  Finish(result);
  return result;
}

// Null if it is cancelled first.
std::unique_ptr<Image> Rewriter::AwaitImage(bool log_wanted) {
  for (; !cancelled_; std::this_thread::sleep_for(Image::Source::kPollPeriod)) {
    if (images_.busy()) continue;
    const keyspace::ShardLock shards(images_.keyspace(), keyspace::kAllShards);
    const std::lock_guard lock(mutex_);
    // The locks may have come from a script that was abandoned half way.
    if (cancelled_) break;
    std::unique_ptr<Image> image = images_.Take(clock_.NowMillis());
    if (image == nullptr) continue;
    if (log_wanted) stream_.Cut();
    status_.scheduled = false;
    status_.rewriting = true;
    status_.attempt_started_ms = clock_.NowMillis();
    return image;
  }
  return nullptr;
}

// A working log goes on in a new increment at once, which both the old manifest and the new one
// list. For any other, the changes after the cut stay in memory until the base has been written.
absl::Status Rewriter::ReplaceFiles(Image& image, bool log_wanted) {
  FOOTFALL_RETURN_IF_ERROR(directory_.Prepare(clock_.NowMillis()));
  aof::Manifest manifest;
  if (writer_.on() && writer_.Flush().ok()) {
    const absl::StatusOr<aof::Part> increment = StartIncrement();
    if (!increment.ok()) return increment.status();
    manifest.increments = {*increment};
  }

  manifest.base = directory_.NewBase();
  const absl::StatusOr<std::uint64_t> base_bytes = image.WriteFile(
      files_, directory_.path() / manifest.base->name, options_().rdbcompression, cancelled_);
  absl::Status status = base_bytes.status();
  if (status.ok()) {
    const bool needs_increment = log_wanted && manifest.increments.empty();
    status = needs_increment ? PublishWithIncrement(manifest) : directory_.Publish(manifest);
  }
  if (!status.ok()) {
    directory_.Discard(*manifest.base);
    return status;
  }

  directory_.set_current_at(log_wanted ? std::nullopt : std::optional(image.commanded_changes()));
  directory_.RemoveUnlisted(clock_.NowMillis());
  if (writer_.broken()) directory_.MarkForRewrite();  // The new file has failed already.
  const std::lock_guard lock(mutex_);
  status_.total_bytes = status_.base_bytes = *base_bytes;
  return absl::OkStatus();
}

absl::StatusOr<aof::Part> Rewriter::StartIncrement() {
  aof::Manifest manifest = *directory_.manifest();
  const aof::Part increment = manifest.increments.emplace_back(directory_.NewIncrement());
  absl::StatusOr<LogDirectory::File> file = directory_.Create(increment);
  // If this fails and yet lists the file, no harm is done: it stays empty.
  if (absl::Status status = file.ok() ? directory_.Publish(manifest) : file.status();
      !status.ok()) {
    directory_.Discard(increment);
    return status;
  }
  const std::uint64_t closed_bytes = writer_.file_bytes();
  writer_.SwitchTo(*std::move(file));
  const std::lock_guard lock(mutex_);
  status_.total_bytes += closed_bytes;
  return increment;
}

absl::Status Rewriter::PublishWithIncrement(aof::Manifest manifest) {
  const aof::Part increment = manifest.increments.emplace_back(directory_.NewIncrement());
  absl::StatusOr<LogDirectory::File> file = directory_.Create(increment);
  if (absl::Status status = file.ok() ? directory_.Publish(manifest) : file.status();
      !status.ok()) {
    if (file.ok() && writer_.on()) writer_.Break(status);
    directory_.Discard(increment);
    return status;
  }
  writer_.SwitchTo(*std::move(file));
  // For the writes that were answered while the log was off. A failure is the writer's to mend.
  writer_.Flush().IgnoreError();
  return absl::OkStatus();
}

void Rewriter::Finish(const absl::Status& result) {
  std::unique_lock lock(mutex_);
  status_.rewriting = false;
  attempt_ended_ms_ = clock_.NowMillis();
  retry_delay_ms_ =
      result.ok() ? 0 : std::clamp(2 * retry_delay_ms_, kFirstRetryDelayMs, kLongestRetryDelayMs);
  if (absl::IsCancelled(result)) return;
  const std::int64_t duration_ms = attempt_ended_ms_ - status_.attempt_started_ms;
  status_.last_duration_ms = duration_ms;
  status_.successes += result.ok() ? 1 : 0;
  status_.failures_in_a_row = result.ok() ? 0 : status_.failures_in_a_row + 1;
  lock.unlock();

  if (result.ok()) {
    spdlog::info("Rewrote the log in {} in {} ms", directory_.path().string(), duration_ms);
  } else {
    spdlog::error("Rewriting the log failed: {}", Message(result));
  }
}

}  // namespace footfall::persistence
