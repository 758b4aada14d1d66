#include "server/commands/series/words.h"

#include <algorithm>
#include <string>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/text.h"
#include "data/reports/window.h"
#include "data/series/query.h"
#include "sketch/rows/visit.h"

namespace footfall::commands {
namespace {

constexpr std::size_t kWordsInFilter = 3;
constexpr std::size_t kMaxFilters = 64;

bool StartsFilter(std::string_view word) {
  return EqualsIgnoringCase(word, "where") || EqualsIgnoringCase(word, "like");
}

absl::Status AddFilter(resp::Arguments words, rows::Filter& filter) {
  const std::string_view dimension = words[1];
  const std::string_view text = words[2];
  const bool is_glob = EqualsIgnoringCase(words[0], "like");
  FOOTFALL_RETURN_IF_ERROR(rows::CheckDimension(dimension));
  FOOTFALL_RETURN_IF_ERROR(rows::CheckValue(text));
  if (is_glob && GlobIsTooComplex(text)) return Error("pattern is too complex");

  auto condition = std::ranges::find(filter, dimension, &rows::Condition::dimension);
  if (condition == filter.end()) condition = filter.insert(condition, {dimension});
  (is_glob ? condition->globs : condition->values).push_back(text);
  return absl::OkStatus();
}

absl::Status SetLimit(std::string_view text, ReadOptions& options) {
  const std::int64_t limit = ParseInteger(text).value_or(-1);
  if (limit < 0)
    return Error("invalid LIMIT {}; expected a number of rows, or 0 for all", Quoted(text));
  options.limit = limit == 0 ? SIZE_MAX : static_cast<std::size_t>(limit);
  return absl::OkStatus();
}

absl::Status SetOrder(std::string_view text, ReadOptions& options) {
  const bool by_views = EqualsIgnoringCase(text, "views");
  if (!by_views && !EqualsIgnoringCase(text, "visitors"))
    return Error("invalid ORDER {}; expected VISITORS or VIEWS", Quoted(text));
  options.order = by_views ? rows::Order::kViews : rows::Order::kVisitors;
  return absl::OkStatus();
}

absl::Status SetWindow(std::string_view text, ReadOptions& options) {
  const bool is_in_days = text.ends_with('d') || text.ends_with('D');
  const std::int64_t days =
      is_in_days ? ParseInteger(text.substr(0, text.size() - 1)).value_or(0) : 0;
  if (days < 1 || days > series::kMaxWindowDays) {
    return Error("invalid WINDOW {}; expected 1d to {}d, such as 30d", Quoted(text),
                 series::kMaxWindowDays);
  }
  options.window_days = days;
  return absl::OkStatus();
}

absl::Status UnexpectedWord(resp::Arguments rest, ReadOptions::Allowed allowed) {
  if (series::Period::IsSpelledBy(rest.front())) {
    return Error("{} is a second period; a range is one word, as in 2026-11-01..2026-11-07",
                 Quoted(rest.front()));
  }
  std::string forms;
  if (allowed.filters) forms += ", WHERE dimension value, LIKE dimension glob";
  if (allowed.ranking) forms += ", LIMIT count, ORDER VISITORS|VIEWS";
  if (allowed.window) forms += ", WINDOW 30d";
  if (!allowed.flag.empty()) forms += fmt::format(", {}", allowed.flag);
  return Error("syntax error at {}; expected one of:{}", Quoted(rest.front()), forms.substr(1));
}

}  // namespace

KeySpec FindSeriesBeforePeriod(KeySpec without_options, resp::Arguments args) {
  KeySpec spec = without_options;
  const int size = static_cast<int>(args.size());
  const int words_after_series = -spec.last - 1;
  spec.last = size - 1 - words_after_series;
  for (int i = 2; i < size && spec.last > 1; ++i) {
    if (series::Period::IsSpelledBy(args[i])) {
      spec.last = std::min(spec.last, i - 1);
      break;
    }
    // The period is mistyped or missing. A filter's value must not be taken for it.
    if (StartsFilter(args[i]) || EqualsIgnoringCase(args[i], "window")) {
      spec.last = std::max(1, i - 1 - words_after_series);
      break;
    }
  }
  return spec;
}

KeySpec FindTwoSides(KeySpec without_options, resp::Arguments args) {
  KeySpec spec = without_options;
  while (spec.last + kWordsInFilter + 1 < args.size() && StartsFilter(args[spec.last]))
    spec.last += kWordsInFilter;
  spec.step = spec.last - spec.first;
  return spec;
}

std::size_t CountQueries(const Request& request) {
  return request.command.keys.step > 1 ? request.keys.size() : 1;
}

QueryWords WordsOfQuery(const Request& request, std::size_t index) {
  resp::Arguments words = request.args.subspan(1);
  std::size_t name_count = request.keys.size();
  if (CountQueries(request) > 1) {
    const auto first_side = static_cast<std::size_t>(request.command.KeysIn(request.args).step);
    words = index == 0 ? words.first(first_side) : words.subspan(first_side);
    name_count = 1;
  }
  return {words.first(name_count), words[name_count], words.subspan(name_count + 1)};
}

std::optional<calendar::Unit> ParseUnit(std::string_view word) {
  if (EqualsIgnoringCase(word, "day")) return calendar::Unit::kDay;
  if (EqualsIgnoringCase(word, "week")) return calendar::Unit::kWeek;
  if (EqualsIgnoringCase(word, "month")) return calendar::Unit::kMonth;
  return std::nullopt;
}

absl::StatusOr<ReadOptions> ReadOptions::Parse(resp::Arguments words, Allowed allowed) {
  ReadOptions options;
  for (std::size_t filter_count = 0; !words.empty();) {
    const auto is = [&](std::string_view name) {
      return words.size() >= 2 && EqualsIgnoringCase(words[0], name);
    };
    if (allowed.filters && words.size() >= kWordsInFilter && StartsFilter(words[0])) {
      if (++filter_count > kMaxFilters)
        return Error("there are more filters than the limit of {}", kMaxFilters);
      FOOTFALL_RETURN_IF_ERROR(AddFilter(words, options.filter));
      words = words.subspan(kWordsInFilter);
      continue;
    }
    if (!allowed.flag.empty() && EqualsIgnoringCase(words[0], allowed.flag)) {
      options.has_flag = true;
      words = words.subspan(1);
      continue;
    }
    if (allowed.ranking && is("limit")) {
      FOOTFALL_RETURN_IF_ERROR(SetLimit(words[1], options));
    } else if (allowed.ranking && is("order")) {
      FOOTFALL_RETURN_IF_ERROR(SetOrder(words[1], options));
    } else if (allowed.window && is("window")) {
      FOOTFALL_RETURN_IF_ERROR(SetWindow(words[1], options));
    } else {
      return UnexpectedWord(words, allowed);
    }
    words = words.subspan(2);
  }
  return options;
}

}  // namespace footfall::commands
