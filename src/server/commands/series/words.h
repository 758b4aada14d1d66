// Which words of a read of series are names, which is the period, and what the options after it
// say. All the words are untrusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"
#include "server/commands/common/handler.h"
#include "sketch/rows/ranking.h"
#include "sketch/rows/selection.h"

namespace footfall::commands {

// For a row's `find_keys`.

// The series are the words before the first period or option.
KeySpec FindSeriesBeforePeriod(KeySpec without_options, resp::Arguments args);
// The second series follows the filters of the first.
KeySpec FindTwoSides(KeySpec without_options, resp::Arguments args);

struct QueryWords {
  resp::Arguments names;
  std::string_view period;
  resp::Arguments rest;
};

// UV.OVERLAP has two, and any other command one.
std::size_t CountQueries(const Request& request);
QueryWords WordsOfQuery(const Request& request, std::size_t index = 0);

// DAY, WEEK or MONTH.
std::optional<calendar::Unit> ParseUnit(std::string_view word);

// It refers to the words.
struct ReadOptions {
  // Those that a command takes.
  struct Allowed {
    bool filters = false;
    bool ranking = false;
    bool window = false;
    std::string_view flag;  // A word that stands alone, such as NEW.
  };

  static absl::StatusOr<ReadOptions> Parse(resp::Arguments words, Allowed allowed);

  rows::Filter filter;
  std::size_t limit = 20;  // SIZE_MAX for all.
  rows::Order order = rows::Order::kVisitors;
  std::optional<std::int64_t> window_days;
  bool has_flag = false;
};

}  // namespace footfall::commands
