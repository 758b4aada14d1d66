#include "server/config/toml_file.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <toml/parser.hpp>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"
#include "server/config/peer_fields.h"
#include "server/config/series_policy.h"
#include "server/config/table.h"
#include "server/config/text_file.h"

namespace footfall::config {
namespace {

// toml11 3.7 takes back() of the empty array when "a = []" is followed by "a.b = 1".
template <typename T>
struct CheckedArray : std::vector<T> {
  using std::vector<T>::vector;
  T& back() { return this->at(this->size() - 1); }
};

using Value = toml::basic_value<toml::discard_comments, std::map, CheckedArray>;
using Entry = Value::table_type::value_type;

std::vector<const Entry*> InFileOrder(const Value& table) {
  std::vector<std::pair<std::size_t, const Entry*>> by_line;
  for (const Entry& entry : table.as_table()) {
    by_line.emplace_back(entry.second.location().line(), &entry);
  }
  std::sort(by_line.begin(), by_line.end());
  std::vector<const Entry*> entries;
  entries.reserve(by_line.size());
  for (const auto& [line, entry] : by_line) entries.push_back(entry);
  return entries;
}

absl::Status At(const toml::source_location& where, const absl::Status& status) {
  return Annotate(status, fmt::format("{}:{}", where.file_name(), where.line()));
}

// The value as it is written, up to the end of its first line.
std::string Spelling(const Value& value) {
  const toml::source_location where = value.location();
  return where.line_str().substr(where.column() - 1, where.region());
}

// The digits, not toml11's number, which hides an overflow and cannot tell 0o770 from 504.
std::string DigitsOf(const Value& integer) {
  std::string digits = Spelling(integer);
  std::erase_if(digits, [](char c) { return c == '_' || c == '+'; });
  return digits;
}

// Redis's text for a value. Fails if its TOML type does not suit the setting.
absl::StatusOr<std::string> ToText(const Value& value, const Setting& setting) {
  const Field& field = setting.field;
  if (value.is_string()) return value.as_string().str;
  if (value.is_boolean() && field.shape == Shape::kSwitch) return value.as_boolean() ? "yes" : "no";
  if (value.is_integer() && (field.shape == Shape::kNumber || field.is_list())) {
    return DigitsOf(value);
  }
  if (value.is_array() && field.is_list()) {
    std::string words;
    for (const Value& element : value.as_array()) {
      const absl::StatusOr<std::string> text = ToText(element, setting);
      if (!text.ok()) return text.status();
      words += (words.empty() ? "" : " ") + *text;
    }
    return words;
  }
  const std::string shown = fmt::format("the {} value {}", toml::stringize(value.type()),
                                        QuotedUnlessSecret(Spelling(value)));
  return At(value.location(), setting.Refuse(shown));
}

// The table of a [section], or the first of a [[section]]. Null for any other value.
const Value* AsSection(const Value& value) {
  const Value& first = value.is_array() && value.size() > 0 ? value.at(0) : value;
  return first.is_table() ? &first : nullptr;
}

absl::Status RefuseUnknown(const Entry& entry) {
  const auto& [name, value] = entry;
  const Value* section = AsSection(value);
  if (section == nullptr || section->size() == 0) {
    return At(value.location(), Error("unknown setting {}; the nearest is {}", Quoted(name),
                                      Quoted(NearestName(name))));
  }
  const Entry& inner = *InFileOrder(*section).front();
  return At(inner.second.location(),
            Error("{} is in the section {}, but settings go at the top level; the nearest is {}",
                  Quoted(inner.first), Quoted(name), Quoted(NearestName(inner.first))));
}

absl::Status ApplyPolicy(const Value& table, Settings& settings) {
  calendar::Policy policy;
  for (const Entry* entry : InFileOrder(table)) {
    const auto& [key, value] = *entry;
    std::string text = value.is_string() ? value.as_string().str : Spelling(value);
    if (value.is_integer()) text = DigitsOf(value);
    if (key == "match" && !value.is_string()) {
      return At(value.location(), Error(R"(match takes one glob in quotes, such as "uv*")"));
    }
    FOOTFALL_RETURN_IF_ERROR(At(value.location(), SetPolicyKey(policy, key, text)));
  }
  return At(table.location(), AddPolicy(std::move(policy), settings.series));
}

absl::Status ApplyGroup(const Value& table, const Setting& setting, Settings& settings) {
  std::map<std::string, std::string> texts = {{"name", ""}, {"slots", ""}, {"nodes", ""}};
  for (const Entry* entry : InFileOrder(table)) {
    const auto& [key, value] = *entry;
    if (!texts.contains(key)) {
      return At(value.location(), Error("a group has no key {}; expected name, slots or nodes, and "
                                        "settings before the first table",
                                        QuotedUnlessSecret(key)));
    }
    const absl::StatusOr<std::string> text = ToText(value, setting);
    if (!text.ok()) return text.status();
    texts[key] = *text;
  }
  const auto nodes = SplitWords(texts["nodes"]).value_or(std::vector{texts["nodes"]});
  return At(table.location(),
            AddGroup(texts["name"], texts["slots"], nodes, settings.cluster_groups));
}

absl::Status ApplyValue(const Value& value, const Setting& setting, Settings& settings) {
  if (setting.name == "cluster-group" && value.is_table()) {
    return ApplyGroup(value, setting, settings);
  }
  if (setting.name == "series" && value.is_table()) return ApplyPolicy(value, settings);
  const absl::StatusOr<std::string> text = ToText(value, setting);
  if (!text.ok()) return text.status();
  return At(value.location(), setting.Parse(*text, settings));
}

absl::Status ApplyEntry(const Entry& entry, Settings& settings) {
  const auto& [name, value] = entry;
  // A key of the table [cluster] is the setting cluster-KEY.
  if (name == "cluster" && value.is_table()) {
    for (const Entry* inner : InFileOrder(value)) {
      FOOTFALL_RETURN_IF_ERROR(ApplyEntry({"cluster-" + inner->first, inner->second}, settings));
    }
    return absl::OkStatus();
  }
  const Setting* setting = FindSetting(name);
  // Case matters here, or "port" and "Port" could both be given.
  if (setting == nullptr || name != ToLower(name)) return RefuseUnknown(entry);
  if (setting->field.shape != Shape::kLines || !value.is_array()) {
    return ApplyValue(value, *setting, settings);
  }
  for (const Value& line : value.as_array()) {
    FOOTFALL_RETURN_IF_ERROR(ApplyValue(line, *setting, settings));
  }
  return absl::OkStatus();
}

// toml11 has no limit of its own: it recurses at each bracket and at each dot of a name, until the
// stack runs out. Its lexer skips strings and comments here, so the two agree on where those end.
bool NestsTooDeeply(const std::string& text) {
  namespace lexer = toml::detail;
  constexpr int kMaxDepth = 64;
  constexpr int kMaxDots = 16;
  int depth = 0;
  int dots = 0;
  for (lexer::location at("", text); at.iter() != at.end();) {
    if (lexer::either<lexer::lex_string, lexer::lex_comment>::invoke(at)) continue;
    const char c = *at.iter();
    if (c == '"' || c == '\'') break;  // A broken string, at which parsing will stop too.
    if ((c == '[' || c == '{') && ++depth > kMaxDepth) return true;
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if (c == '.' && ++dots > kMaxDots) return true;
    if (c == '=' || c == ',' || c == '\n') dots = 0;
    at.advance();
  }
  return false;
}

Value ParseOrThrow(const std::string& text, const std::string& file_name) {
  std::istringstream stream(text);
  return toml::parse<toml::discard_comments, std::map, CheckedArray>(stream, file_name);
}

bool IsValid(const std::string& text) {
  try {
    return !NestsTooDeeply(text) && ParseOrThrow(text, "").is_table();
  } catch (const std::exception&) {
    return false;
  }
}

std::size_t StartOfLine(const toml::source_location& where, std::string_view text) {
  std::size_t start = 0;
  for (std::size_t line = 1; line < where.line(); ++line) start = text.find('\n', start) + 1;
  return start;
}

// toml11 explains over several lines, of which the first is "[error] toml::FUNCTION: REASON".
// The others quote the file, which may hold a password.
std::string_view ReasonOf(const toml::exception& error) {
  std::string_view reason = error.what();
  reason = reason.substr(0, reason.find('\n'));
  for (const std::string_view prefix : {"[error]", "toml::"}) {
    if (reason.starts_with(prefix)) reason.remove_prefix(std::min(reason.find(' '), reason.size()));
    reason.remove_prefix(std::min(reason.find_first_not_of(' '), reason.size()));
  }
  if (reason.ends_with('.')) reason.remove_suffix(1);
  return reason;
}

// Names the usual mistakes by the look of their line, and leaves the rest to toml11.
std::string Diagnose(const std::string& text, const toml::exception& error) {
  const std::string& line = error.location().line_str();
  const std::string code(absl::StripAsciiWhitespace(line.substr(0, line.find('#'))));
  const auto has = [&](std::string_view part) { return code.find(part) != code.npos; };
  if (has("“") || has("”") || has("‘") || has("’")) return "use straight quotes, not curly ones";
  if (has("\u00a0")) return "use plain spaces, not no-break ones";
  const std::string_view reason = ReasonOf(error);
  if (HasControlCharacter(reason)) return "a name has a control character";

  // If all before it is valid, the line does not continue an array or a string.
  if (!code.empty() && IsValid(text.substr(0, StartOfLine(error.location(), text)))) {
    if (code == "[cluster]") return "[cluster] goes once, before the first [[cluster.group]]";
    if (IsValid(line)) return "the name is given twice";
    if (code.ends_with('=') && IsValid(code + '0')) return "the value is missing";
    if (!has("=") && absl::ascii_isalpha(code.front())) {
      return "expected name = value (the name of a redis.conf must not end in .toml)";
    }
  }
  if (has("\\")) return R"(a backslash between double quotes is written \\)";
  if (has("=") && !has("\"") && !has("'") && !code.ends_with('[')) {
    return fmt::format("{} (all but plain numbers, true and false need quotes)", reason);
  }
  return std::string(reason);
}

absl::StatusOr<Value> ParseToml(const std::string& text, const std::string& file_name) {
  if (NestsTooDeeply(text)) return Error("{}: brackets or names are nested too deeply", file_name);
  try {
    return ParseOrThrow(text, file_name);
  } catch (const toml::exception& error) {
    return At(error.location(), Error("invalid TOML: {}", Diagnose(text, error)));
  } catch (const std::out_of_range&) {
    return Error("{}: invalid TOML: an empty array is used as a table", file_name);
  } catch (const std::exception&) {
    return Error("{}: invalid TOML", file_name);
  }
}

std::string TomlValueOf(const Setting& setting, const Settings& settings) {
  std::string text = setting.Print(settings);
  if (setting.field.shape == Shape::kSwitch) return text == "yes" ? "true" : "false";
  if (setting.field.shape == Shape::kNumber && ParseInteger(text)) return text;
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_plain = (c & 0x80) != 0 || (c >= ' ' && c <= '~' && c != '"' && c != '\\');
    quoted += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + '"';
}

}  // namespace

absl::StatusOr<std::string> WithTomlSetting(std::string text, const Setting& setting,
                                            const Settings& settings) {
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const absl::StatusOr<Value> root = ParseToml(text, "");
  if (!root.ok()) return root.status();

  // A new one has to come before any table.
  std::size_t end_of_settings = root->size() == 0 ? text.size() : 0;
  for (const auto& [name, value] : root->as_table()) {
    if (AsSection(value) != nullptr) continue;
    const toml::source_location where = value.location();
    const std::size_t offset = StartOfLine(where, text) + where.column() - 1;
    const std::size_t length = where.region();
    if (FindSetting(name) == &setting) {
      return text.replace(offset, length, TomlValueOf(setting, settings));
    }
    end_of_settings = std::max(end_of_settings, text.find('\n', offset + length) + 1);
  }
  return text.insert(end_of_settings,
                     fmt::format("{} = {}\n", setting.name, TomlValueOf(setting, settings)));
}

bool IsToml(const std::string& text, const std::filesystem::path& path) {
  const std::string extension = ToLower(path.extension().native());
  if (extension == ".toml" || extension == ".conf") return extension == ".toml";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.starts_with('#')) continue;
    const std::size_t after_name = line.find_first_not_of(" \t", line.find_first_of(" \t="));
    return line.starts_with('[') || (after_name != line.npos && line[after_name] == '=');
  }
  return true;
}

absl::StatusOr<Settings> ParseTomlFile(const std::string& text, const std::filesystem::path& path) {
  FOOTFALL_RETURN_IF_ERROR(CheckUtf8(text, path));
  const absl::StatusOr<Value> root = ParseToml(text, path.string());
  if (!root.ok()) return root.status();

  Settings settings;
  for (const Entry* entry : InFileOrder(*root)) {
    FOOTFALL_RETURN_IF_ERROR(ApplyEntry(*entry, settings));
  }
  return settings;
}

}  // namespace footfall::config
