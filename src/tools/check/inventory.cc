#include "tools/check/inventory.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "data/keyspace/reserved.h"
#include "server/commands/families.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/other_type_commands.h"
#include "server/dispatch/replayer.h"
#include "sketch/fine/sketch.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/table.h"

namespace footfall::cli {
namespace {

constexpr std::size_t kMaxNames = 200;
constexpr std::size_t kMaxNameBytes = 32;

// Safe for a terminal, and in quotes only if it has to be.
std::string Printable(std::string_view name) {
  std::string quoted = Quoted(name, kMaxNameBytes);
  return !name.empty() && quoted == fmt::format("\"{}\"", name) ? std::string(name) : quoted;
}

// "PFADD 7, SET 2", with the commonest first.
std::string Tally(const std::map<std::string, std::uint64_t>& counts) {
  using Count = std::pair<std::string, std::uint64_t>;
  std::vector<Count> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &Count::second);
  std::string text;
  for (const auto& [name, count] : sorted) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", Printable(name), count);
  }
  return text;
}

}  // namespace

std::string Counted(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

void Inventory::AddAux(std::string_view name, std::string_view value) {
  if (name == "lua") ++scripts_;
  if (name == "footfall-ver") writer_ = "Footfall " + Printable(value);
  if (name == "valkey-ver") writer_ = "Valkey " + Printable(value);
  if (name == "redis-ver" && writer_.empty()) writer_ = "Redis " + Printable(value);
}

void Inventory::AddRecord(const rdb::Record& record) {
  if (record.deadline_ms) ++deadlines_;
  if (AddDetail(record.key, record.value)) return;
  const absl::Status status = hll::Decode(record.value).status();
  if (absl::IsInvalidArgument(status)) return;  // An ordinary string.
  ++sketches_;
  if (!status.ok() && ++damaged_sketches_ == 1) {
    first_damaged_sketch_ = fmt::format("{} in database {}", Quoted(record.key), record.database);
  }
}

void Inventory::Details::Add(std::string_view key, bool is_sound) {
  ++count;
  if (!is_sound && ++damaged == 1) first_damaged = Quoted(key);
}

bool Inventory::AddDetail(std::string_view key, std::string_view bytes) {
  if (key.starts_with(keyspace::kRowsKeyPrefix)) {
    row_tables_.Add(key, rows::Table().Append(bytes));
  } else if (key.starts_with(keyspace::kFineKeyPrefix)) {
    fine_sketches_.Add(key, fine::Sketch().Append(bytes));
  } else {
    return false;
  }
  return true;
}

void Inventory::AddCommand(resp::Arguments words) {
  ++commands_;
  const std::string key = ToUpper(words.front().substr(0, kMaxNameBytes + 1));
  if ((key == "SET" || key == "APPEND") && words.size() > 2) AddDetail(words[1], words[2]);
  const bool has_room = commands_by_name_.size() < kMaxNames || commands_by_name_.contains(key);
  ++commands_by_name_[has_room ? key : "others"];
}

std::vector<std::string> Inventory::DescribeRdb(const rdb::Summary& summary) const {
  std::vector<std::string> lines = {
      fmt::format("RDB version {}{}{}", summary.version, writer_.empty() ? "" : ", from ", writer_),
      fmt::format("{} ({}, {} with a deadline) and {}", Counted(summary.keys, "key"),
                  Counted(sketches_, "sketch"), deadlines_, Counted(scripts_, "script"))};
  if (damaged_sketches_ > 0) {
    lines.push_back(fmt::format("{}, such as {}, which will load but cannot be counted",
                                Counted(damaged_sketches_, "damaged sketch"),
                                first_damaged_sketch_));
  }
  std::vector<std::string> details;
  if (row_tables_.count > 0) details.push_back(Counted(row_tables_.count, "table") + " of rows");
  if (fine_sketches_.count > 0)
    details.push_back(Counted(fine_sketches_.count, "sketch") + " of high precision");
  if (!details.empty())
    lines.push_back(fmt::format("Of those keys, {}", fmt::join(details, " and ")));
  if (!summary.skipped.empty()) {
    lines.push_back(
        fmt::format("Other types, which a start refuses without "
                    "skip-unsupported-types: {}",
                    Tally(summary.skipped)));
  }
  return lines;
}

std::string Inventory::DescribeCommands() const {
  return fmt::format("{}: {}", Counted(commands_, "command"), Tally(commands_by_name_));
}

std::string Inventory::DescribeDamagedRows() const {
  if (row_tables_.damaged == 0) return "";
  return fmt::format("{} of rows, such as {}, whose breakdowns will be partial",
                     Counted(row_tables_.damaged, "damaged table"), row_tables_.first_damaged);
}

std::string Inventory::DescribeDamagedFineSketches() const {
  if (fine_sketches_.damaged == 0) return "";
  return fmt::format("{} of high precision, such as {}, whose days will have standard precision",
                     Counted(fine_sketches_.damaged, "damaged sketch"),
                     fine_sketches_.first_damaged);
}

std::string Inventory::DescribeForeignCommands() const {
  const dispatch::CommandTable table(commands::AllFamilies());
  std::vector<std::string> skippable;
  std::vector<std::string> unknown;
  for (const auto& [name, count] : commands_by_name_) {
    if (name == "others" || dispatch::Replayer::Knows(table, name)) continue;
    const bool is_skippable = dispatch::IsForOtherType(name) || dispatch::IsOfModule(name);
    (is_skippable ? skippable : unknown).push_back(Printable(name));
  }
  if (!unknown.empty()) {
    return fmt::format("Footfall lacks {}, and cannot load this until Redis has run BGREWRITEAOF",
                       fmt::join(unknown, ", "));
  }
  if (skippable.empty()) return "";
  return fmt::format("Footfall lacks {}, and loads this only with skip-unsupported-types",
                     fmt::join(skippable, ", "));
}

}  // namespace footfall::cli
