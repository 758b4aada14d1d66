#include "tools/import/fields.h"

#include <algorithm>
#include <array>

#include "tools/import/address.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

// "Client IP", "client_ip" and "clientIp" are all "clientip".
std::string Plain(std::string_view name) {
  std::string plain;
  while (!(name = Trim(name)).empty()) {
    const char c = name.front();
    if (IsLetter(c) || IsDigit(c) || (c & 0x80) != 0) plain += ToLower(c);
    name.remove_prefix(1);
  }
  return plain;
}

bool MeansNothing(std::string_view value) {
  constexpr std::string_view kWords[] = {"", "-", "null", "\\N", "n/a", "#n/a"};
  return std::ranges::any_of(kWords, [&](auto word) { return EqualsIgnoringCase(value, word); });
}

// A spreadsheet turns a long id into the likes of 1.23457E+17, which many ids share.
bool IsRounded(std::string_view value) {
  if (!TakeDigits(value, 1) || !(Take(value, '.') || Take(value, ','))) return false;
  value.remove_prefix(CountLeadingDigits(value));
  return TakeWord(value, "e+") && IsNumber(value);
}

std::vector<std::size_t> IndexesOf(std::span<const std::string_view> header,
                                   std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  const std::string plain = Plain(name);
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (Trim(header[i]) == name) exact.push_back(i);
    if (!plain.empty() && Plain(header[i]) == plain) alike.push_back(i);
  }
  return exact.empty() ? alike : exact;
}

std::vector<std::string> FirstPresent(std::span<const std::string_view> header,
                                      std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (IndexesOf(header, name).empty()) continue;
    if (name == "time" && !IndexesOf(header, "date").empty()) return {"date", "time"};
    return {std::string(name)};
  }
  return {};
}

}  // namespace

std::span<const std::string_view> UsualAddressNames() {
  static constexpr std::string_view kNames[] = {"request.client_ip",
                                                "request.remote_ip",
                                                "request.remote_addr",
                                                "client_ip",
                                                "clientip",
                                                "client.ip",
                                                "c-ip",
                                                "client_address",
                                                "clienthost",
                                                "remote_addr",
                                                "remote_address",
                                                "remote_ip",
                                                "ip_address",
                                                "ip"};
  return kNames;
}

std::span<const std::string_view> UsualTimeNames() {
  static constexpr std::string_view kNames[] = {
      "ts",       "timestamp",  "@timestamp", "time_iso8601", "time_local", "msec", "startutc",
      "datetime", "event_time", "time",       "date",         "created_at", "day"};
  return kNames;
}

bool NamesAnAddress(std::string_view name) {
  constexpr std::string_view kEndings[] = {
      "clientip",      "remoteip",   "realip",     "connectingip",  "sourceip",    "ipaddress",
      "clientaddress", "clienthost", "remoteaddr", "remoteaddress", "forwardedfor"};
  const std::string plain = Plain(name);
  return plain == "ip" || plain == "cip" ||
         std::ranges::any_of(kEndings, [&](auto ending) { return plain.ends_with(ending); });
}

bool NamesImplyUtc(std::span<const std::string_view> header, std::string_view time) {
  // A W3C log keeps its names and its zone when it is delivered as JSON or exported as a table.
  if (!IndexesOf(header, "c-ip").empty()) return true;
  const std::string plain = Plain(time);
  return std::ranges::any_of(std::array{"utc", "gmt"}, [&](std::string_view zone) {
    const std::size_t at = plain.find(zone);
    // With digits, it is another zone, such as UTC+8.
    return (at == 0 || plain.ends_with(zone)) && std::ranges::none_of(plain.substr(at), IsDigit);
  });
}

std::string ListNames(std::span<const std::string_view> names) {
  constexpr std::size_t kMaxNames = 40;
  constexpr std::size_t kMaxNameBytes = 40;
  std::string list;
  for (const std::string_view name : names.first(std::min(names.size(), kMaxNames))) {
    list += (list.empty() ? "" : ", ") + Quoted(name, kMaxNameBytes);
  }
  return names.size() > kMaxNames ? list + ", ..." : list;
}

void Record::Clear() {
  visitor_.clear();
  time_.clear();
  has_visitor_ = false;
  visitor_fault_ = {};
}

void Record::AddToVisitor(std::string_view value, bool is_address) {
  visitor_ += '|';
  value = Trim(value);
  if (MeansNothing(value)) return;
  has_visitor_ = true;
  if (IsRounded(value)) visitor_fault_ = "is a rounded number; export ids as text";
  if (!is_address) {
    visitor_ += value;
  } else if (!AppendAddress(visitor_, value)) {
    visitor_fault_ = "is not an address";
  }
}

void Record::AddToTime(std::string_view value) {
  value = Trim(value);
  if (!time_.empty() && !value.empty()) time_ += ' ';
  time_ += value;
}

absl::StatusOr<Columns> Columns::Find(std::span<const std::string_view> header,
                                      const FieldNames& names) {
  Columns columns;
  absl::Status repeated;
  const auto find = [&](std::string_view flag, std::vector<std::string> wanted,
                        std::span<const std::string_view> usual, std::vector<Column>& found) {
    const auto missing = [&](std::string_view what) {
      return absl::NotFoundError(
          fmt::format("{}; choose {} from {}", what, flag, ListNames(header)));
    };
    if (wanted.empty()) wanted = FirstPresent(header, usual);
    if (wanted.empty()) return missing(flag == "--time" ? "no time" : "no client address");
    for (const std::string& name : wanted) {
      const std::vector<std::size_t> indexes = IndexesOf(header, name);
      if (indexes.empty()) return missing("no field " + Quoted(name));
      if (indexes.size() > 1) repeated = Error("more than one column is named {}", Quoted(name));
      found.push_back({indexes[0], std::string(Trim(header[indexes[0]])), NamesAnAddress(name)});
      if (indexes[0] >= columns.last_.index) columns.last_ = found.back();
    }
    return absl::OkStatus();
  };
  FOOTFALL_RETURN_IF_ERROR(find("--visitor", names.visitor, UsualAddressNames(), columns.visitor_));
  FOOTFALL_RETURN_IF_ERROR(find("--time", names.time, UsualTimeNames(), columns.time_));
  FOOTFALL_RETURN_IF_ERROR(repeated);
  columns.in_utc_ = NamesImplyUtc(header, columns.time_.back().name);
  return columns;
}

absl::Status Columns::Fill(std::span<const std::string_view> row, Record& record) const {
  if (row.size() <= last_.index) return Error("the line ends before {}", Quoted(last_.name));
  for (const Column& column : visitor_) record.AddToVisitor(row[column.index], column.is_address);
  for (const Column& column : time_) record.AddToTime(row[column.index]);
  return absl::OkStatus();
}

bool Columns::IsHeader(std::span<const std::string_view> row) const {
  const Column& time = time_.front();
  return time.index < row.size() && EqualsIgnoringCase(Trim(row[time.index]), time.name);
}

bool Columns::InVisitor(std::size_t index) const {
  return std::ranges::count(visitor_, index, &Column::index) > 0;
}

FieldNames Columns::names() const {
  FieldNames names;
  for (const Column& column : visitor_) names.visitor.push_back(column.name);
  for (const Column& column : time_) names.time.push_back(column.name);
  return names;
}

}  // namespace footfall::importer
