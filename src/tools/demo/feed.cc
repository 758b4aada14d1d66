#include "tools/demo/feed.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "base/numbers.h"
#include "tools/demo/ownership.h"

namespace footfall::demo {
namespace {

constexpr std::int64_t kSecondMs = 1000;

absl::Status AddViews(std::span<const PageView> views, calendar::Day day,
                      const calendar::Policy& policy, importer::Batch& batch) {
  const std::int64_t midnight_ms = policy.zone.StartOf(day);
  for (const PageView& view : views) {
    const std::string visitor = std::to_string(view.person);
    const std::string_view labels[] = {"page",    view.page,    "source", view.source,
                                       "country", view.country, "device", view.device};
    const importer::Entry entry = {.day = day,
                                   .time_ms = midnight_ms + view.second * kSecondMs,
                                   .counts = true,
                                   .visitor = visitor,
                                   .labels = labels};
    FOOTFALL_RETURN_IF_ERROR(batch.Add(entry, importer::Visitor(visitor, policy)));
  }
  batch.Compact();
  return absl::OkStatus();
}

}  // namespace

Feed::Feed(const Site& site, const importer::Endpoint& server,
           std::shared_ptr<const fine::IdKey> id_key, std::ostream& notes)
    : site_(site),
      notes_(notes),
      options_{.series = site.series(), .id_key = std::move(id_key), .server = server},
      destination_(options_) {}

absl::Status Feed::Open(const remote::Reply& info, int days, std::int64_t now_ms) {
  FOOTFALL_RETURN_IF_ERROR(destination_.LearnPolicy());
  const calendar::Day today = destination_.policy().zone.DayAt(now_ms);
  start_ = calendar::ParseLabel(info.Field("first-day"), calendar::Unit::kDay)
               .value_or(today - (days - 1));
  const std::optional<std::int64_t> keep_days = ParseInteger(info.Field("keep-days"));
  return TurnTo(keep_days ? std::max(start_, today - (*keep_days - 1)) : start_);
}

absl::Status Feed::CatchUp(std::int64_t now_ms) {
  const calendar::Zone& zone = destination_.policy().zone;
  while (day_ < zone.DayAt(now_ms)) {
    FOOTFALL_RETURN_IF_ERROR(SendUpTo(SecondAt(zone.StartOf(day_ + 1))));
    FOOTFALL_RETURN_IF_ERROR(TurnTo(day_ + 1));
  }
  return SendUpTo(SecondAt(now_ms));
}

absl::Status Feed::TurnTo(calendar::Day day) {
  const auto imported = destination_.AskAbout(day);
  if (!imported.ok()) return imported.status();
  if (day != day_) views_.clear();
  day_ = day;
  bookmark_ = OwnBookmark(day, imported->bookmarks);
  is_shared_ = std::cmp_greater(imported->views, bookmark_.views) ||
               (imported->has_visitors && bookmark_.lines == 0);
  if (is_shared_) {
    notes_ << fmt::format("{} has visits on {} that are not the demo's, so it adds none there.\n",
                          options_.series, Label(day));
  }
  return absl::OkStatus();
}

absl::Status Feed::SendUpTo(int second) {
  const calendar::Zone& zone = destination_.policy().zone;
  while (!is_shared_ && std::cmp_less(bookmark_.lines, second)) {
    if (views_.empty()) views_ = GenerateDay(site_, start_, day_, SecondAt(zone.StartOf(day_ + 1)));
    const auto first_from = [&](int from) {
      return std::ranges::lower_bound(views_, from, std::less(), &PageView::second);
    };
    const std::span due(first_from(static_cast<int>(bookmark_.lines)), first_from(second));
    if (due.empty()) break;

    importer::Batch batch(options_, destination_.policy());
    FOOTFALL_RETURN_IF_ERROR(AddViews(due, day_, destination_.policy(), batch));
    rows::Bookmark next = bookmark_;
    next.lines_before = std::exchange(next.lines, second);
    next.views += due.size();
    batch.AddBookmark(next);
    const absl::StatusOr<std::string> refusal = destination_.Send(day_, batch);
    if (!refusal.ok()) return refusal.status();
    if (refusal->empty()) {
      bookmark_ = std::move(next);
      views_sent_ += batch.lines();
    } else {
      FOOTFALL_RETURN_IF_ERROR(Recover(*refusal));
    }
  }
  return absl::OkStatus();
}

// It goes on if a second demo, or somebody else, has written to the day meanwhile.
absl::Status Feed::Recover(const std::string& refusal) {
  const std::uint64_t lines = bookmark_.lines;
  FOOTFALL_RETURN_IF_ERROR(TurnTo(day_));
  if (bookmark_.lines > lines || is_shared_) return absl::OkStatus();
  if (lines > 0 && bookmark_.lines == 0)
    return Error("{} has been removed, so the demo stops", options_.series);
  const std::string message =
      fmt::format("{} of {} was refused: {}", Label(day_), options_.series, refusal);
  return importer::IsPassingError(refusal) ? absl::UnavailableError(message) : Error("{}", message);
}

int Feed::SecondAt(std::int64_t time_ms) const {
  return static_cast<int>((time_ms - destination_.policy().zone.StartOf(day_)) / kSecondMs);
}

}  // namespace footfall::demo
