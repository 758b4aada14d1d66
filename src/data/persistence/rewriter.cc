#include "data/persistence/rewriter.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "formats/aof/frame.h"

namespace footfall::persistence {
namespace {

// Each attempt on a working AOF adds a file to it, so those back off.
constexpr std::int64_t kFirstRetryDelayMs = 1000;
constexpr std::int64_t kLongestRetryDelayMs = 3'600'000;

}  // namespace

Rewriter::Rewriter(SnapshotQueue& queue, changes::Stream& stream, AofWriter& writer,
                   AofDirectory& directory, io::FileSystem& files, const Clock& clock,
                   const CurrentOptions& options)
    : SnapshotJob(Priority::kRewrite),
      queue_(queue),
      stream_(stream),
      writer_(writer),
      directory_(directory),
      files_(files),
      clock_(clock),
      options_(options) {}

void Rewriter::Resume(AofDirectory::File last, std::span<const aof::FileSummary> files) {
  stream_.Cut();  // No other thread uses the keyspace yet.
  writer_.SwitchTo(std::move(last), files.back().good_bytes, files.back().has_opening_frame);
  const std::lock_guard lock(mutex_);
  aof_wanted_ = true;
  if (directory_.manifest()->base) status_.base_bytes = files.front().good_bytes;
  for (const aof::FileSummary& file : files.first(files.size() - 1)) {
    status_.total_bytes += file.good_bytes;
  }
}

bool Rewriter::Schedule() {
  const std::lock_guard lock(mutex_);
  if (status_.rewriting) return false;
  status_.scheduled = true;
  Advance();
  return true;
}

void Rewriter::FollowSettings(Done done) {
  const std::lock_guard lock(mutex_);
  Follow(std::move(done));
}

bool Rewriter::WithAofOff(absl::FunctionRef<void()> action) {
  std::unique_lock lock(mutex_);
  suspended_ = is_behind_data_ = true;
  Follow([](const absl::Status&) {});
  answered_.wait(lock, [&] { return waiting_for_switch_.empty() || queue_.stopped(); });
  if (!waiting_for_switch_.empty()) return false;
  lock.unlock();
  action();
  lock.lock();
  suspended_ = false;
  Follow([](const absl::Status&) {});
  NoteIfCaughtUp();
  return true;
}

void Rewriter::Follow(Done done) {
  const bool wanted = options_().appendonly && !suspended_;
  if (wanted == aof_wanted_ && wanted == writer_.on() && waiting_for_switch_.empty()) {
    return done(absl::OkStatus());
  }
  aof_wanted_ = wanted;
  if (!wanted) CancelRewrite();
  status_.scheduled = wanted && !(status_.rewriting && keeps_aof_);
  waiting_for_switch_.push_back(std::move(done));
  Advance();
}

// Takes the next step towards what is wanted. A rewrite or a closing calls it again as it ends.
void Rewriter::Advance() {
  NoteIfCaughtUp();
  if (status_.rewriting || closing_) return;
  if (!aof_wanted_ && writer_.on()) {
    closing_ = true;
    return writer_.Close([this] {
      const std::lock_guard lock(mutex_);
      closing_ = false;
      Advance();
    });
  }
  if (aof_wanted_ == writer_.on()) {
    Answer(waiting_for_switch_, absl::OkStatus());
  } else if (!waiting_for_switch_.empty()) {
    std::ranges::move(std::exchange(waiting_for_switch_, {}),
                      std::back_inserter(waiting_for_rewrite_));
    status_.scheduled = true;
  }
  if (status_.scheduled) queue_.Request(*this);
}

void Rewriter::Answer(std::vector<Done>& waiting, const absl::Status& result) {
  for (const Done& done : std::exchange(waiting, {})) done(result);
  answered_.notify_all();
}

void Rewriter::NoteIfCaughtUp() {
  if (!suspended_ && (writer_.on() || !aof_wanted_)) is_behind_data_ = false;
}

void Rewriter::CheckNeed() {
  const Options options = options_();
  const std::lock_guard lock(mutex_);
  if (!aof_wanted_) return;
  const bool urgent = !writer_.on() || writer_.broken();
  if (status_.rewriting || (!urgent && !HasOutgrownBase(options))) return;
  const std::int64_t delay_ms =
      urgent ? std::min(retry_delay_ms_, kFirstRetryDelayMs) : retry_delay_ms_;
  if (delay_ms > 0 && clock_.SteadyMillis() - attempt_ended_ms_ < delay_ms) return;
  status_.scheduled = true;
  Advance();
}

bool Rewriter::HasOutgrownBase(const Options& options) const {
  const std::uint64_t bytes = status_.total_bytes + writer_.file_bytes();
  const double factor = 1 + options.auto_aof_rewrite_percentage / 100.0;
  return options.auto_aof_rewrite_percentage > 0 && bytes > options.auto_aof_rewrite_min_size &&
         static_cast<double>(bytes) >= factor * static_cast<double>(status_.base_bytes);
}

void Rewriter::Cancel() {
  const std::lock_guard lock(mutex_);
  CancelRewrite();
  answered_.notify_all();  // WithAofOff gives up if the queue has stopped.
}

void Rewriter::CancelRewrite() {
  queue_.Cancel(*this);
  status_.scheduled = false;
  // One that has begun may yet succeed, and answers in End.
  if (!status_.rewriting) Answer(waiting_for_rewrite_, absl::CancelledError("it was cancelled"));
}

RewriteStatus Rewriter::status() const {
  const std::lock_guard lock(mutex_);
  RewriteStatus status = status_;
  status.total_bytes += writer_.file_bytes();
  if (status.rewriting) {
    status.attempt_started_ms = clock_.NowMillis() - (clock_.SteadyMillis() - attempt_started_ms_);
  }
  // With nothing to wait for, it is as good as started.
  if (status.scheduled && !status.rewriting && !queue_.Blocks(*this)) {
    status.scheduled = false;
    status.rewriting = true;
    status.attempt_started_ms = clock_.NowMillis();
  }
  return status;
}

bool Rewriter::Prepare() {
  // Writes wait from the cut until what came before it is synced, so leave little for then.
  writer_.Flush().IgnoreError();
  return true;
}

bool Rewriter::Begin(const Image& /*image*/, const std::atomic<bool>& cancelled) {
  const std::lock_guard lock(mutex_);
  if (cancelled || !status_.scheduled) return false;  // The AOF may be closing by now.
  keeps_aof_ = aof_wanted_;
  if (keeps_aof_) stream_.Cut();
  status_.scheduled = false;
  status_.rewriting = true;
  attempt_started_ms_ = clock_.SteadyMillis();
  return true;
}

absl::Status Rewriter::Write(Image& image, const std::atomic<bool>& cancelled) {
  absl::Status result = ReplaceFiles(image, cancelled);
  if (!result.ok()) writer_.StayInFile();
  const std::int64_t duration_ms = clock_.SteadyMillis() - attempt_started_ms_;
  if (result.ok()) {
    spdlog::info("Rewrote the log in {} in {} ms", directory_.path().string(), duration_ms);
  } else if (!absl::IsCancelled(result)) {
    spdlog::error("Rewriting the log failed: {}", Message(result));
  }
  return result;
}

void Rewriter::End(const absl::Status& result) {
  const std::lock_guard lock(mutex_);
  status_.rewriting = false;
  attempt_ended_ms_ = clock_.SteadyMillis();
  retry_delay_ms_ =
      result.ok() ? 0 : std::clamp(2 * retry_delay_ms_, kFirstRetryDelayMs, kLongestRetryDelayMs);
  if (!absl::IsCancelled(result)) {
    status_.last_duration_ms = attempt_ended_ms_ - attempt_started_ms_;
    status_.successes += result.ok() ? 1 : 0;
    status_.failures_in_a_row = result.ok() ? 0 : status_.failures_in_a_row + 1;
  }
  Answer(waiting_for_rewrite_, result);
  Advance();
}

// A working AOF goes on in a new increment at once, which both the old manifest and the new one
// list. For any other, the changes after the cut stay in memory until the base has been written.
absl::Status Rewriter::ReplaceFiles(Image& image, const std::atomic<bool>& cancelled) {
  if (writer_.displaced()) directory_.Disown();
  FOOTFALL_RETURN_IF_ERROR(directory_.Prepare(clock_.NowMillis()));
  aof::Manifest manifest;
  if (writer_.on() && writer_.Flush().ok()) {
    const std::uint64_t closed_bytes = writer_.file_bytes();
    aof::Manifest extended = *directory_.manifest();
    FOOTFALL_RETURN_IF_ERROR(PublishWithIncrement(extended));
    manifest.increments = {extended.increments.back()};
    const std::lock_guard lock(mutex_);
    status_.total_bytes += closed_bytes;
  }

  manifest.base = directory_.NewBase();
  const absl::StatusOr<Fingerprint> base = image.WriteFile(
      files_, directory_.path() / manifest.base->name, options_().rdbcompression, cancelled);
  const bool needs_increment = keeps_aof_ && manifest.increments.empty();
  absl::Status status = base.status();
  if (status.ok()) {
    status = needs_increment ? PublishWithIncrement(manifest) : directory_.Publish(manifest);
  }
  if (!status.ok()) {
    directory_.Discard(*manifest.base);
    return status;
  }
  // For the writes that were answered while the AOF was off. A failure is the writer's to mend.
  if (needs_increment) writer_.Flush().IgnoreError();

  directory_.RemoveUnlisted(clock_.NowMillis());
  if (writer_.broken()) directory_.MarkForRewrite();  // The new file has failed already.
  const std::lock_guard lock(mutex_);
  status_.total_bytes = status_.base_bytes = base->size_bytes;
  return absl::OkStatus();
}

// Adds a new increment to the manifest, publishes that, and has the writer go on there.
absl::Status Rewriter::PublishWithIncrement(aof::Manifest& manifest) {
  const bool drops_current_file = writer_.on() && manifest.increments.empty();
  const aof::Part increment = manifest.increments.emplace_back(directory_.NewIncrement());
  absl::StatusOr<AofDirectory::File> file = directory_.Create(increment);
  if (absl::Status status = file.ok() ? directory_.Publish(manifest) : file.status();
      !status.ok()) {
    // The manifest may be on disk all the same. It does no harm by listing a file that stays blank,
    // but it does by leaving out the one in use.
    if (file.ok() && drops_current_file) writer_.Break(status);
    directory_.Discard(increment);
    return status;
  }
  writer_.SwitchTo(*std::move(file), aof::kFrameHeaderBytes, /*has_opening_frame=*/true);
  return absl::OkStatus();
}

}  // namespace footfall::persistence
