// One JSON object a line. A field is a key, or a path such as request.headers.User-Agent.
#include <simdjson.h>

#include <optional>
#include <utility>
#include <vector>

#include "tools/import/parser.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

namespace dom = simdjson::dom;

// A key may have dots of its own, as in {"client.ip": ...}. Letter case only breaks ties.
std::optional<dom::element> FindPath(dom::object object, std::string_view path) {
  std::optional<dom::element> found;
  for (const auto [key, value] : object) {
    const bool is_whole = key.size() == path.size();
    if (!is_whole && (key.size() > path.size() || path[key.size()] != '.')) continue;
    if (!EqualsIgnoringCase(key, path.substr(0, key.size()))) continue;
    if (key == path) return value;
    if (dom::object inner; !found && is_whole) {
      found = value;
    } else if (!found && value.get(inner) == simdjson::SUCCESS) {
      found = FindPath(inner, path.substr(key.size() + 1));
    }
  }
  return found;
}

void CollectPaths(dom::object object, const std::string& prefix, std::vector<std::string>& paths) {
  constexpr std::size_t kMaxPaths = 100;
  for (const auto [key, value] : object) {
    if (paths.size() == kMaxPaths) return;
    const std::string path = prefix + std::string(key);
    if (dom::object inner; prefix.empty() && value.get(inner) == simdjson::SUCCESS) {
      CollectPaths(inner, path + '.', paths);
    } else {
      paths.push_back(path);
    }
  }
}

// One part of the visitor or the time: the first of some paths that a line has.
struct JsonField {
  std::vector<std::string> paths;
  bool is_address = false;
  std::string found_path;  // Empty until a line has had one.
};

std::vector<JsonField> JsonFields(const std::vector<std::string>& given,
                                  std::span<const std::string_view> usual) {
  if (given.empty()) return {{{usual.begin(), usual.end()}, NamesAnAddress(usual.front())}};
  std::vector<JsonField> fields;
  fields.reserve(given.size());
  for (const std::string& path : given) fields.push_back({{path}, NamesAnAddress(path)});
  return fields;
}

class JsonParser final : public Parser {
 public:
  explicit JsonParser(const FieldNames& names)
      : visitor_(JsonFields(names.visitor, UsualAddressNames())),
        time_(JsonFields(names.time, UsualTimeNames())),
        has_usual_time_(names.time.empty()) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    line = Trim(line);
    if (line.empty() || line.starts_with('#')) return Parsed::kNothing;
    dom::object object;
    if (parser_.parse(line.data(), line.size()).get(object) != simdjson::SUCCESS) {
      return Error("{} is not one whole JSON object in UTF-8", Quoted(line));
    }
    if (first_paths_.empty()) CollectPaths(object, "", first_paths_);

    for (JsonField& field : visitor_) {
      const absl::StatusOr<std::string_view> value = Read(object, field);
      if (!value.ok()) return value.status();
      record.AddToVisitor(*value, field.is_address);
    }
    for (JsonField& field : time_) {
      const absl::StatusOr<std::string_view> value = Read(object, field);
      if (!value.ok()) return value.status();
      if (has_usual_time_ && field.found_path == "time") AddDate(object, *value, record);
      record.AddToTime(*value);
    }
    return Parsed::kRecord;
  }

  absl::Status Finish() const override {
    if (first_paths_.empty()) return absl::OkStatus();
    FOOTFALL_RETURN_IF_ERROR(CheckFound(visitor_, "--visitor", "a client address"));
    return CheckFound(time_, "--time", "a time");
  }

  std::string_view format_name() const override { return "JSON Lines"; }

  FieldNames field_names() const override {
    FieldNames names;
    for (const JsonField& field : visitor_) names.visitor.push_back(field.found_path);
    for (const JsonField& field : time_) names.time.push_back(field.found_path);
    return names;
  }

  bool writes_utc() const override { return NamesImplyUtc(FirstPaths(), time_.back().found_path); }

 private:
  std::vector<std::string_view> FirstPaths() const {
    return {first_paths_.begin(), first_paths_.end()};
  }

  // Empty if the line lacks the field. The text lasts until the next call.
  absl::StatusOr<std::string_view> Read(dom::object object, JsonField& field) {
    for (const std::string& path : field.paths) {
      std::optional<dom::element> value = FindPath(object, path);
      if (!value) continue;
      field.found_path = path;
      if (dom::array list; value->get(list) == simdjson::SUCCESS) {  // As Caddy has headers.
        if (list.begin() == list.end()) break;
        value = *list.begin();
      }
      if (std::string_view text; value->get(text) == simdjson::SUCCESS) return text;
      if (value->is_null()) break;
      if (!SpellNumber(*value)) return Error("{} is not a string or a number", Quoted(path));
      return number_;
    }
    return std::string_view();
  }

  bool SpellNumber(dom::element value) {
    if (std::int64_t integer = 0; value.get(integer) == simdjson::SUCCESS) {
      number_ = std::to_string(integer);
    } else if (std::uint64_t large = 0; value.get(large) == simdjson::SUCCESS) {
      number_ = std::to_string(large);
    } else if (double real = 0; value.get(real) == simdjson::SUCCESS) {
      number_ = fmt::format("{}", real);
    }
    return value.is_number();
  }

  // Only if `time` is a time of day alone.
  static void AddDate(dom::object object, std::string_view time, Record& record) {
    if (time.substr(0, 3).find(':') == std::string_view::npos) return;
    const std::optional<dom::element> date = FindPath(object, "date");
    if (std::string_view text; date && date->get(text) == simdjson::SUCCESS) record.AddToTime(text);
  }

  absl::Status CheckFound(const std::vector<JsonField>& fields, std::string_view flag,
                          std::string_view usual) const {
    for (const JsonField& field : fields) {
      if (!field.found_path.empty()) continue;
      return Error("no line has {}; choose {} from fields such as {}",
                   field.paths.size() == 1 ? Quoted(field.paths.front()) : std::string(usual), flag,
                   ListNames(FirstPaths()));
    }
    return absl::OkStatus();
  }

  std::vector<JsonField> visitor_;
  std::vector<JsonField> time_;
  bool has_usual_time_;
  dom::parser parser_;
  std::string number_;
  std::vector<std::string> first_paths_;  // Of the first object, for messages.
};

}  // namespace

std::unique_ptr<Parser> MakeJsonParser(const FieldNames& names) {
  return std::make_unique<JsonParser>(names);
}

}  // namespace footfall::importer
