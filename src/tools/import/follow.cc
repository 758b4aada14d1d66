#include "tools/import/follow.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tools/import/inputs.h"
#include "tools/import/new_lines.h"
#include "tools/import/report.h"
#include "tools/import/rotation.h"
#include "tools/import/tail.h"

namespace footfall::importer {
namespace {

constexpr std::chrono::milliseconds kLookPeriod{200};
constexpr std::chrono::milliseconds kLongestPause{1000};
// A server goes on writing to a file that has been moved away, until it is told to reopen its log.
constexpr int kLooksAtMovedFile = 300;

// Says each thing once, however often the follower starts again.
class Notes {
 public:
  explicit Notes(std::ostream& out) : out_(out) {}

  void Say(const std::string& text) {
    constexpr std::size_t kMostRemembered = 1000;
    if (said_.size() == kMostRemembered) said_.clear();
    if (said_.insert(text).second) out_ << text << '\n' << std::flush;
  }
  void Forget() { said_.clear(); }

 private:
  std::ostream& out_;
  std::set<std::string> said_;
};

// One attempt, which lasts until the server or a file gives trouble.
class Follower {
 public:
  Follower(const Options& options, Destination& destination, Notes& notes)
      : options_(options),
        destination_(destination),
        notes_(notes),
        lines_(options, destination, nullptr),
        scanner_(options.scan, destination.policy().zone) {}

  absl::Status LookOnce() {
    std::vector<LogFile> files;
    for (const std::string& log : options_.files)
      std::ranges::move(ListLogFiles(log), std::back_inserter(files));
    // Those that are open come first, so that one that was cut back has ended before its copy is
    // read.
    for (OpenFile& file : open_) FOOTFALL_RETURN_IF_ERROR(ReadOn(file));
    for (const LogFile& file : files) FOOTFALL_RETURN_IF_ERROR(Consider(file));
    std::erase_if(open_, [&](OpenFile& file) {
      const bool is_listed = std::ranges::count(files, file.inode, &LogFile::inode) > 0;
      file.idle_looks = is_listed ? 0 : file.idle_looks + 1;
      return file.idle_looks > kLooksAtMovedFile;
    });
    std::erase_if(done_, [&](const LogFile& file) { return !IsAmong(file, files); });
    listed_before_ = std::move(files);

    for (const std::string& line : scanner_.account().first_unreadable) notes_.Say(line);
    if (std::exchange(is_first_look_, false)) {
      FOOTFALL_RETURN_IF_ERROR(CheckScan(scanner_, options_.max_unreadable_percent));
      description_ = DescribeScan(scanner_.account(), destination_.policy().zone);
    }
    FOOTFALL_RETURN_IF_ERROR(scanner_.CheckForProxy());
    return SendDays();
  }

  // Of the first look.
  const std::string& description() const { return description_; }

 private:
  struct OpenFile {
    std::unique_ptr<Tail> tail;
    std::uint64_t inode;
    std::unique_ptr<NewLines::File> lines;
    std::unique_ptr<GrowingFile> text;
    int idle_looks = 0;
  };

  static bool IsAmong(const LogFile& file, const std::vector<LogFile>& files) {
    return std::ranges::any_of(files, [&](const LogFile& each) { return each.IsUnchanged(file); });
  }

  absl::Status Consider(const LogFile& file) {
    if (std::ranges::count(open_, file.inode, &OpenFile::inode) > 0 || IsAmong(file, done_))
      return absl::OkStatus();
    if (file.is_rotated && !is_first_look_ && !IsAmong(file, listed_before_))
      return absl::OkStatus();  // It is being written.
    if (file.is_compressed()) return Unpack(file);
    absl::StatusOr<std::unique_ptr<Tail>> tail = Tail::Open(file.path);
    if (!tail.ok()) {
      notes_.Say(std::string(Message(tail.status())));
      return absl::OkStatus();
    }
    const std::uint64_t inode = (*tail)->inode();
    if (inode != file.inode) return absl::OkStatus();  // It has just been rotated.
    OpenFile& opened = open_.emplace_back(
        OpenFile{*std::move(tail), inode, std::make_unique<NewLines::File>(lines_)});
    opened.text = scanner_.Open(file.path, *opened.lines);
    absl::Status status = ReadOn(opened);
    if (status.ok() || absl::IsUnavailable(status) || !file.is_rotated) return status;
    // Some other file with such a name must not stop the live log from being counted.
    notes_.Say(std::string(Message(status)));
    open_.pop_back();
    done_.push_back(file);
    return absl::OkStatus();
  }

  absl::Status ReadOn(OpenFile& file) {
    while (true) {
      const absl::StatusOr<bool> goes_on = file.tail->Read([&](std::string_view text) {
        file.idle_looks = 0;
        return file.text->Read(text);
      });
      if (!goes_on.ok()) return goes_on.status();
      FOOTFALL_RETURN_IF_ERROR(file.lines->Commit());
      if (*goes_on) return absl::OkStatus();
      file.lines->Restart();  // Its format stays, since a header is not written again.
    }
  }

  // The lines before any damage are good, and the file is read again if it changes.
  absl::Status Unpack(const LogFile& file) {
    done_.push_back(file);
    NewLines::File lines(lines_);
    const std::string path = file.path;
    absl::Status status = ForEachInput(
        {&path, 1}, nullptr, [&](const std::string& name, std::unique_ptr<io::Source> bytes) {
          return scanner_.Scan(name, std::move(bytes), lines);
        });
    if (absl::IsUnavailable(status)) return status;
    if (!status.ok()) notes_.Say(std::string(Message(status)));
    return lines.Commit();
  }

  absl::Status SendDays() {
    bool has_sent = false;
    for (auto& [day, own] : lines_.days()) {
      if (own.objection.empty() && own.unsent->lines() > 0) {
        const absl::StatusOr<std::string> error = lines_.Send(day);
        if (!error.ok()) return error.status();
        if (IsPassingError(*error)) return absl::UnavailableError(*error);
        if (error->starts_with("NOPERM")) return Error("{}", *error);
        own.objection = *error;
        has_sent = true;
      }
      if (!own.objection.empty())
        notes_.Say(fmt::format("{} is left out: {}", Label(day), own.objection));
    }
    if (!has_sent) destination_.Disconnect();
    return absl::OkStatus();
  }

  const Options& options_;
  Destination& destination_;
  Notes& notes_;
  NewLines lines_;
  Scanner scanner_;
  std::list<OpenFile> open_;
  std::vector<LogFile> done_;  // Those that are not read again, unless they change.
  std::vector<LogFile> listed_before_;
  bool is_first_look_ = true;
  std::string description_;
};

absl::Status FollowUntilTrouble(const Options& options, Notes& notes, std::ostream& out,
                                bool& has_caught_up) {
  Destination destination(options);
  FOOTFALL_RETURN_IF_ERROR(destination.LearnPolicy());
  Follower follower(options, destination, notes);
  FOOTFALL_RETURN_IF_ERROR(follower.LookOnce());
  out << follower.description() << "Following.\n" << std::flush;
  has_caught_up = true;
  while (true) {
    std::this_thread::sleep_for(kLookPeriod);
    FOOTFALL_RETURN_IF_ERROR(follower.LookOnce());
  }
}

}  // namespace

absl::Status Follow(const Options& options, std::ostream& out) {
  for (const std::string& log : options.files) {
    // In the middle of a rotation, only the rotated file exists.
    absl::Status opened = Tail::Open(log).status();
    if (!opened.ok() && (!absl::IsNotFound(opened) || ListLogFiles(log).empty())) return opened;
    if (std::error_code ignored; opened.ok() && !std::filesystem::is_regular_file(log, ignored) &&
                                 std::filesystem::exists(log, ignored)) {
      return Error("{} is not a file, and so cannot be followed", log);
    }
  }
  Notes notes(out);
  for (std::chrono::milliseconds pause = kLookPeriod;; pause = std::min(2 * pause, kLongestPause)) {
    bool has_caught_up = false;
    absl::Status trouble = FollowUntilTrouble(options, notes, out, has_caught_up);
    if (!absl::IsUnavailable(trouble)) return trouble;
    if (has_caught_up) {
      notes.Forget();
      pause = kLookPeriod;
    }
    notes.Say(fmt::format("{}; trying again", Message(trouble)));
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace footfall::importer
