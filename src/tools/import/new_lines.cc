#include "tools/import/new_lines.h"

#include <algorithm>
#include <utility>

namespace footfall::importer {
namespace {

// Lines that were sorted, split or joined since their import match no bookmark. But a few of any
// bookmark's sample are then among them, which two servers' logs never have in common by chance.
constexpr std::size_t kSampleSize = 16;
constexpr std::size_t kRepeatsThatAreNoChance = 3;
// Without a time of day, different visits may well have the same line.
constexpr std::size_t kUntimedRepeatsThatAreNoChance = 13;

// Without a limit, a column of numbers taken for times would make a sketch for each line.
constexpr std::size_t kMaxDays = 10'000;

constexpr char kOtherChoices[] =
    "these lines were imported with other filters or flags; use --replace to count them anew";
constexpr char kSomeAreKnown[] =
    "some of these lines were imported from another file; use --replace to count the day anew";

void AddToSample(std::vector<std::uint32_t>& sample, std::uint32_t line) {
  if (sample.size() == kSampleSize && line >= sample.back()) return;
  const auto at = std::ranges::lower_bound(sample, line);
  if (at != sample.end() && *at == line) return;
  sample.insert(at, line);
  if (sample.size() > kSampleSize) sample.pop_back();
}

// The sample of the whole has every line of the part that is low enough.
bool CouldBePartOf(const std::vector<std::uint32_t>& part,
                   const std::vector<std::uint32_t>& whole) {
  return std::ranges::all_of(part, [&](std::uint32_t line) {
    return (whole.size() == kSampleSize && line > whole.back()) ||
           std::ranges::binary_search(whole, line);
  });
}

}  // namespace

NewLines::NewLines(const Options& options, Destination& destination, Tally* tally)
    : options_(options),
      destination_(destination),
      tally_(tally),
      choices_(Hash(options.scan.DescribeChoices() + (options.sends_views ? "" : " --no-views"))) {}

std::uint64_t NewLines::Hash(std::string_view text) const {
  const fine::IdKey* key = destination_.policy().id_key.get();
  if (key == nullptr) return hll::Murmur(text);
  const fine::IdKey::Pseudonym pseudonym = key->PseudonymOf(text);
  return hll::Murmur({pseudonym.data(), pseudonym.size()});
}

void NewLines::SpreadObjectionToFlags() {
  if (std::ranges::none_of(days_,
                           [](const auto& day) { return day.second.objection == kOtherChoices; }))
    return;
  for (auto& [day, own] : days_) {
    if (own.objection.empty())
      own.objection = "other days of these files were imported with other filters or flags";
  }
}

absl::StatusOr<std::string> NewLines::Send(calendar::Day day) {
  Day& own = days_.at(day);
  const std::unique_ptr<Batch> batch = std::exchange(own.unsent, NewBatch());
  for (rows::Bookmark& bookmark : own.bookmarks) {
    if (bookmark.lines > bookmark.lines_before && !options_.sends_only_totals())
      batch->AddBookmark(bookmark);
    bookmark.lines_before = bookmark.lines;
  }
  return destination_.Send(day, *batch);
}

NewLines::File::Run::Run(const NewLines& all, Day& day_in)
    : day(&day_in),
      matcher(day->bookmarks),
      against_series(day->imported.bookmarks),
      batch(all.NewBatch()) {
  if (all.options_.force || all.options_.sends_only_totals()) return;
  // What a follower has read itself is in no other file, but for a copy.
  for (const rows::Bookmark& bookmark :
       all.options_.follow ? day->imported.bookmarks : day->bookmarks)
    known_lines.insert(bookmark.sample.begin(), bookmark.sample.end());
}

absl::Status NewLines::File::Add(const Entry& entry) {
  if (latest_ == runs_.end() || latest_->first != entry.day)
    FOOTFALL_RETURN_IF_ERROR(SwitchTo(entry.day));
  Run& run = latest_->second;
  Day& day = *run.day;
  const std::uint64_t line = all_.Hash(entry.text);
  ++day.lines;
  if (all_.options_.replace) {
    if (run.against_series.IsStartOfAnother(line))
      run.against_series = LineMatcher(day.imported.bookmarks);
    if (run.against_series.Add(line, entry.has_line_ending))
      day.matched.insert(run.against_series.base().value_or(0));
  }
  if (run.matcher.IsStartOfAnother(line)) {
    const LineMatcher against_series = run.against_series;
    run = Run(all_, day);
    run.against_series = against_series;
  }

  if (entry.counts) {
    ++run.counted;
    const Visitor visitor(entry.visitor, all_.destination_.policy());
    if (all_.tally_ != nullptr) all_.tally_->Add(entry.day, visitor);
    FOOTFALL_RETURN_IF_ERROR(run.batch->Add(entry, visitor));
    run.is_timed &= entry.time_ms.has_value();
    if (const auto sampled = static_cast<std::uint32_t>(line); entry.has_line_ending) {
      AddToSample(run.sample, sampled);
      if (run.known_lines.contains(sampled)) run.repeated_lines.insert(sampled);
    }
  }
  // Merging a visitor again does no harm, and other flags may count other lines.
  if (!all_.options_.sends_only_totals() && run.matcher.Add(line, entry.has_line_ending))
    NoteMatch(run);
  return absl::OkStatus();
}

absl::Status NewLines::File::SwitchTo(calendar::Day day) {
  if (latest_ != runs_.end()) latest_->second.batch->Compact();
  auto& days = all_.days_;
  if (!days.contains(day)) {
    if (days.size() == kMaxDays)
      return absl::ResourceExhaustedError(
          fmt::format("the times fall on over {} days; check --time", kMaxDays));
    absl::StatusOr<Destination::Imported> imported = all_.destination_.AskAbout(day);
    if (absl::IsUnavailable(imported.status())) return imported.status();
    if (!imported.ok()) return absl::FailedPreconditionError(imported.status().message());
    Day& added = days[day] = {.imported = *std::move(imported), .unsent = all_.NewBatch()};
    if (!all_.options_.replace) added.bookmarks = added.imported.bookmarks;
    for (rows::Bookmark& bookmark : added.bookmarks) bookmark.lines_before = bookmark.lines;
  }
  latest_ = runs_.try_emplace(day, all_, days.at(day)).first;
  return absl::OkStatus();
}

void NewLines::File::NoteMatch(Run& run) const {
  const rows::Bookmark& base = run.day->bookmarks[run.matcher.base().value_or(0)];
  if (base.choices != all_.choices_) run.day->objection = kOtherChoices;
  run.batch = all_.NewBatch();
  // A half-written line may count now, though it did not then.
  run.counted = all_.options_.sends_views ? base.views : run.counted;
  run.repeated_lines.clear();
  for (const std::uint32_t line : base.sample) run.known_lines.erase(line);
}

absl::Status NewLines::File::Commit() {
  for (auto& [day, run] : runs_) FOOTFALL_RETURN_IF_ERROR(Commit(day, run));
  return absl::OkStatus();
}

absl::Status NewLines::File::Commit(calendar::Day day, Run& run) const {
  std::vector<rows::Bookmark>& bookmarks = run.day->bookmarks;
  LineMatcher& matcher = run.matcher;
  if (const std::optional<std::size_t> longer = matcher.longer()) {
    if (bookmarks[*longer].choices != all_.choices_) {
      if (!all_.options_.follow) run.day->objection = kOtherChoices;
    } else if (!CouldBePartOf(run.sample, bookmarks[*longer].sample)) {
      run.day->objection = kSomeAreKnown;
    }
    return absl::OkStatus();
  }
  if (matcher.bookmark().lines > matcher.base_lines()) {
    const std::size_t index = matcher.base().value_or(bookmarks.size());
    if (!matcher.base()) {
      const auto alike =
          std::ranges::count(bookmarks, matcher.bookmark().first_line, &rows::Bookmark::first_line);
      bookmarks.push_back({.ordinal = static_cast<std::uint16_t>(alike)});
    }
    if (bookmarks[index].lines != matcher.base_lines())
      return absl::UnavailableError("two files have the same lines");
    rows::Bookmark next = matcher.bookmark();
    next.day = day.number();
    next.ordinal = bookmarks[index].ordinal;
    next.choices = all_.choices_;
    next.lines_before = bookmarks[index].lines_before;
    next.views = all_.options_.sends_views ? run.counted : 0;
    next.sample = run.sample;
    bookmarks[index] = std::move(next);
    matcher.SetBase(index);
  }
  if (run.repeated_lines.size() >=
      (run.is_timed ? kRepeatsThatAreNoChance : kUntimedRepeatsThatAreNoChance))
    run.day->objection = kSomeAreKnown;
  if (run.batch->lines() == 0) return absl::OkStatus();
  std::unique_ptr<Batch>& unsent = run.day->unsent;
  std::unique_ptr<Batch> batch = std::exchange(run.batch, all_.NewBatch());
  if (unsent->lines() == 0) {
    unsent = std::move(batch);
  } else {
    unsent->Add(*batch);
  }
  return absl::OkStatus();
}

}  // namespace footfall::importer
