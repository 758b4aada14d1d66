#include "tools/logs/selector.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/glob.h"
#include "sketch/rows/visit.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// A spreadsheet turns a long id into the likes of 1.23457E+17, which many ids share.
bool IsRounded(std::string_view value) {
  if (!TakeDigits(value, 1) || !(Take(value, '.') || Take(value, ','))) return false;
  value.remove_prefix(CountLeadingDigits(value));
  return TakeWord(value, "e+") && IsNumber(value);
}

bool IsTimeOfDay(std::string_view time) {
  return time.substr(0, 3).find(':') != time.npos || (time.size() == 6 && IsNumber(time));
}

// A table's "status" may be anything, so only what looks like HTTP's is judged. A spreadsheet may
// have made it 404.0.
bool IsErrorStatus(std::string_view status) {
  if (status.size() == 3) return IsNumber(status) && status.front() != '2' && status != "304";
  double code = 0;
  const char* end = status.data() + status.size();
  return std::from_chars(status.data(), end, code).ptr == end && code >= 100 && code < 1000 &&
         (code < 200 || code >= 300) && code != 304;
}

// It cuts no character in two.
std::string_view CutToLimit(std::string_view value) {
  if (value.size() <= rows::kMaxValueBytes) return value;
  std::size_t size = rows::kMaxValueBytes;
  while (size > rows::kMaxValueBytes - 3 && (value[size] & 0xc0) == 0x80) --size;
  return value.substr(0, size);
}

}  // namespace

Selector::Selector(const ScanOptions& options) : options_(options), robots_(options.robots) {
  for (const std::string& names : options.fields.visitor) {
    visitor_.push_back(Declare("--visitor", names));
  }
  if (visitor_.empty()) {
    visitor_.push_back({Field::Meant("ip")});
    schema_.Require({"--visitor", "client address", visitor_[0][0].sources});
  }
  for (const std::string& name : options.fields.time) {
    time_slots_.push_back(schema_.Add({name}));
    schema_.Require({"--time", "field " + Quoted(name), {time_slots_.back()}});
  }
  if (time_slots_.empty()) {
    time_slots_ = {Slot::kTime};
    schema_.Require({"--time", "time", time_slots_});
  }
  where_ = DeclareConditions("--where", options.where);
  exclude_ = DeclareConditions("--exclude", options.exclude);

  if (!options.sends_dimensions) return;
  for (const char* name : {"page", "source"}) {
    if (!options.dimensions.contains(name)) dimensions_.push_back({name, {Field::Meant(name)}});
  }
  for (const auto& [name, field] : options.dimensions) {
    dimensions_.push_back({name, Declare("--dimension", field)});
  }
}

Selector::Choice Selector::Declare(std::string_view flag, std::string_view names) {
  Choice choice;
  Schema::Need need{std::string(flag), "field " + Quoted(names)};
  do {
    const Field& field = choice.emplace_back(Field::Named(Trim(TakeUntil(names, '|')), schema_));
    need.slots.push_back(*field.own_slot);
    need.slots.insert(need.slots.end(), field.sources.begin(), field.sources.end());
  } while (!names.empty());
  schema_.Require(std::move(need));
  return choice;
}

std::vector<Selector::Condition> Selector::DeclareConditions(std::string_view flag,
                                                             std::span<const FieldGlob> globs) {
  std::vector<Condition> conditions;
  for (const auto& [field, glob] : globs) {
    auto same = std::ranges::find(conditions, field, &Condition::name);
    if (same == conditions.end()) {
      same = conditions.insert(same, {field, Declare(flag, field)});
    }
    same->globs.push_back(glob);
  }
  return conditions;
}

Selector::Chosen Selector::Choose(const Choice& choice, const Request& request,
                                  std::string& space) {
  for (const Field& field : choice) {
    const std::string_view value = request.Value(field, space);
    if (!MeansNothing(value)) return {&field, value};
  }
  return {};
}

std::string_view Selector::Time(const Record& record) {
  const std::string_view first = record[time_slots_.front()];
  const bool needs_date = record.has(Slot::kDate) && (first.empty() || IsTimeOfDay(first));
  if (time_slots_.size() == 1 && !needs_date && record.offset().empty()) return first;
  time_text_.clear();
  const auto add = [&](std::string_view part) {
    if (!time_text_.empty() && !part.empty()) time_text_ += ' ';
    time_text_ += part;
  };
  if (needs_date && time_slots_.size() == 1) add(record[Slot::kDate]);
  for (const std::size_t slot : time_slots_) add(record[slot]);
  if (time_text_.find(':') != std::string::npos) add(record.offset());
  return time_text_;
}

std::string_view Selector::TimeName(const Record& record) const {
  return record.name(time_slots_.back());
}

bool Selector::Holds(const Condition& condition, const Request& request) {
  const std::string_view value = Choose(condition.choice, request, space_).value;
  return std::ranges::any_of(condition.globs, [&](const std::string& glob) {
    return GlobMatches(glob, value) || (value.empty() && glob == "-");
  });
}

std::optional<Reason::Value> Selector::ReasonToLeaveOut(const Record& record,
                                                        const Request& request) {
  const auto holds = [&](const Condition& condition) { return Holds(condition, request); };
  if (!std::ranges::all_of(where_, holds)) return Reason::kWhere;
  if (std::ranges::any_of(exclude_, holds)) return Reason::kExclude;
  const auto& kept = options_.kept;
  if (!kept[Reason::kRobots] && record.has(Slot::kAgent) && robots_.Has(record[Slot::kAgent])) {
    return Reason::kRobots;
  }
  if (!kept[Reason::kAssets] && request.is_asset()) return Reason::kAssets;
  if (!kept[Reason::kErrors] && IsErrorStatus(record[Slot::kStatus])) return Reason::kErrors;
  if (!kept[Reason::kProbes] && (request.method() == "HEAD" || request.method() == "OPTIONS")) {
    return Reason::kProbes;
  }
  return std::nullopt;
}

absl::StatusOr<std::string_view> Selector::Visitor(const Record& record, const Request& request,
                                                   bool may_lack_fields) {
  visitor_text_.clear();
  bool has_value = false;
  for (const Choice& choice : visitor_) {
    if (&choice != &visitor_.front()) visitor_text_ += '|';
    const auto [field, value] = Choose(choice, request, space_);
    if (field == nullptr) {
      const auto is_there = [&](const Field& one) { return one.IsIn(record); };
      if (may_lack_fields || std::ranges::any_of(choice, is_there)) continue;
      return Error("the line has no {}; for a format of your own, give --log-format",
                   Quoted(choice.front().name));
    }
    has_value = true;
    if (IsRounded(value)) {
      return Error("the visitor {} is a rounded number; export ids as text", Quoted(value));
    }
    // In a combined log the list is known only by its place, where another field may be.
    const bool is_guess = field->is_address && field->meaning == Field::Meaning::kSlot &&
                          !record.has(*field->own_slot) &&
                          value.data() == record[Slot::kForwardedFor].data();
    if (!field->is_address && !StartsWithAddress(value)) {
      visitor_text_ += value;
    } else if (!AppendAddress(visitor_text_, value, options_.ipv6_bits) ||
               (is_guess && !StartsWithAddress(value))) {
      return Error("the visitor {} is not an address", Quoted(value));
    }
  }
  return has_value ? std::string_view{visitor_text_} : "";
}

std::span<const std::string_view> Selector::Labels(const Request& request) {
  labels_.clear();
  for (Dimension& dimension : dimensions_) {
    const std::string_view value = Choose(dimension.choice, request, dimension.space).value;
    if (value.empty() || value == rows::kNone) continue;
    labels_.emplace_back(dimension.name);
    labels_.push_back(CutToLimit(value));
  }
  return labels_;
}

std::vector<std::string_view> Selector::TimeNames(const Record& record) const {
  std::vector<std::string_view> names;
  if (time_slots_.size() == 1 && record.has(Slot::kDate) && IsTimeOfDay(record[time_slots_[0]])) {
    names.push_back(record.name(Slot::kDate));
  }
  for (const std::size_t slot : time_slots_) names.push_back(record.name(slot));
  return names;
}

std::string Selector::DescribeFields(const Record& record) const {
  const std::vector<std::string>& given = options_.fields.visitor;
  std::vector<std::string_view> visitor(given.begin(), given.end());
  if (given.empty()) {
    visitor = {record.name(record.has(Slot::kPeer) ? Slot::kPeer : Slot::kForwardedFor)};
  }
  return fmt::format("visitor {} and time {}", ListNames(visitor), ListNames(TimeNames(record)));
}

}  // namespace footfall::importer
