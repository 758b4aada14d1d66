// Sorts the lines of files into those that the series has and those that are new, by day.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "tools/import/batch.h"
#include "tools/import/destination.h"
#include "tools/import/line_matcher.h"
#include "tools/import/tally.h"

namespace footfall::importer {

class NewLines {
 public:
  // One day of all the files.
  struct Day {
    // These two are for --replace. Whether the series has lines of it that the files lack,
    bool LacksLines() const { return matched.size() < imported.bookmarks.size(); }
    // or something that no bookmark vouches for, and that the files may not have.
    bool MayLackVisits() const {
      return imported.views > lines ||
             (imported.has_visitors && imported.bookmarks.empty() && imported.views == 0);
    }

    Destination::Imported imported;
    std::set<std::size_t> matched;  // Those of its bookmarks whose lines the files have.
    std::int64_t lines = 0;         // Counted or left out.

    // As they will be once `unsent` has been sent. Its `lines_before` is what the server has.
    std::vector<rows::Bookmark> bookmarks;
    std::unique_ptr<Batch> unsent;
    std::string objection;  // If any, nothing of the day may be sent.
  };

  // The lines of one file.
  class File final : public EntrySink {
   public:
    explicit File(NewLines& all) : all_(all) {}

    absl::Status Add(const Entry& entry) override;
    // Hands on what has proved new so far. It fails with kUnavailable if another open file has
    // meanwhile brought the same lines.
    absl::Status Commit();
    // After a Commit, for a file that has been emptied.
    void Restart() {
      runs_.clear();
      latest_ = runs_.end();
    }

   private:
    // Its lines of one day.
    struct Run {
      Run(const NewLines& all, Day& day_in);

      Day* day;
      LineMatcher matcher;
      LineMatcher against_series;    // For --replace.
      std::unique_ptr<Batch> batch;  // Of the lines after the matcher's base.
      std::uint64_t counted = 0;     // Of all the lines.
      bool is_timed = true;
      std::vector<std::uint32_t> sample;
      // The samples of the day's bookmarks, and those that lines of the batch are among.
      absl::flat_hash_set<std::uint32_t> known_lines;
      std::set<std::uint32_t> repeated_lines;
    };

    absl::Status SwitchTo(calendar::Day day);
    void NoteMatch(Run& run) const;
    absl::Status Commit(calendar::Day day, Run& run) const;

    NewLines& all_;
    std::map<calendar::Day, Run> runs_;
    std::map<calendar::Day, Run>::iterator latest_ = runs_.end();
  };

  // It refers to all three, and the destination has learnt its policy. The tally, if any, gets
  // every line that counts, new or not.
  NewLines(const Options& options, Destination& destination, Tally* tally);

  std::map<calendar::Day, Day>& days() { return days_; }
  // Other flags may put a line on another day, where it would look new.
  void SpreadObjectionToFlags();
  // Sends what the day has unsent. It gives the server's error, or "".
  absl::StatusOr<std::string> Send(calendar::Day day);

 private:
  std::unique_ptr<Batch> NewBatch() const {
    return std::make_unique<Batch>(options_, destination_.policy());
  }

  // For what bookmarks keep. A line or a filter may hold an id, so an id key hides them too.
  std::uint64_t Hash(std::string_view text) const;

  const Options& options_;
  Destination& destination_;
  Tally* tally_;
  const std::uint64_t choices_;
  std::map<calendar::Day, Day> days_;
};

}  // namespace footfall::importer
