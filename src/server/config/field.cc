#include "server/config/field.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"
#include "server/config/text_file.h"

namespace footfall::config {
namespace {

// `parse` takes the text and returns an optional value; `print` does the reverse.
template <typename T, typename Parse, typename Print>
Field MakeField(T Settings::*member, Shape shape, const std::string& expected, Parse parse,
                Print print) {
  return {
      .shape = shape,
      .expected = expected,
      .parse =
          [=](std::string_view text, Settings& settings) {
            std::optional<T> value = parse(text);
            if (!value) return false;
            settings.*member = *std::move(value);
            return true;
          },
      .print = [=](const Settings& settings) { return std::string{print(settings.*member)}; },
  };
}

std::vector<std::string> SplitAtSpaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(kSpaces); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(kSpaces, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSpaces, end);
  }
  return words;
}

std::optional<std::int64_t> ParseBetween(std::string_view text, std::int64_t min,
                                         std::int64_t max) {
  const std::optional<std::int64_t> value = ParseInteger(text);
  if (!value || *value < min || *value > max) return {};
  return value;
}

struct Unit {
  std::string_view suffix;
  std::size_t bytes;
};

// Largest first.
constexpr Unit kUnits[] = {
    {"gb", kGibibyte}, {"g", 1'000'000'000}, {"mb", kMebibyte}, {"m", 1'000'000},
    {"kb", kKibibyte}, {"k", 1000},          {"b", 1},          {"", 1}};

std::optional<std::size_t> ParseSize(std::string_view text, std::size_t min, std::size_t max) {
  const char* end = text.data() + text.size();
  std::size_t count = 0;
  const auto digits = std::from_chars(text.data(), end, count);
  if (digits.ec != std::errc()) return {};
  for (const Unit& unit : kUnits) {
    if (!EqualsIgnoringCase({digits.ptr, end}, unit.suffix)) continue;
    if (count > max / unit.bytes || count * unit.bytes < min) return {};
    return count * unit.bytes;
  }
  return {};
}

std::string WithUnit(std::size_t bytes) {
  for (const Unit& unit : kUnits) {
    if (bytes >= unit.bytes && bytes % unit.bytes == 0) {
      return fmt::format("{}{}", bytes / unit.bytes, unit.suffix);
    }
  }
  return "0";
}

std::optional<MemoryBudget> ParseBudget(std::string_view text) {
  if (EqualsIgnoringCase(text, "auto")) return MemoryBudget();
  if (text.ends_with('%')) {
    const auto percent = ParseBetween(text.substr(0, text.size() - 1), 0, 100);
    if (!percent) return {};
    return MemoryBudget{*percent == 0 ? MemoryBudget::Unit::kBytes : MemoryBudget::Unit::kPercent,
                        static_cast<std::size_t>(*percent)};
  }
  const std::optional<std::size_t> bytes = ParseSize(text, 0, kMaxSizeBytes);
  if (!bytes) return {};
  return MemoryBudget{MemoryBudget::Unit::kBytes, *bytes};
}

std::string PrintBudget(const MemoryBudget& budget) {
  if (budget.unit == MemoryBudget::Unit::kAutomatic) return "auto";
  return fmt::format("{}{}", budget.amount, budget.unit == MemoryBudget::Unit::kPercent ? "%" : "");
}

std::optional<int> ParseFileMode(std::string_view text) {
  if (text.starts_with("0o")) text.remove_prefix(2);
  const char* end = text.data() + text.size();
  unsigned mode = 0;
  const auto digits = std::from_chars(text.data(), end, mode, 8);
  if (digits.ec != std::errc() || digits.ptr != end || mode > 0777) return {};
  return static_cast<int>(mode);
}

std::optional<bool> ParseSwitch(std::string_view text) {
  if (EqualsIgnoringCase(text, "yes")) return true;
  if (EqualsIgnoringCase(text, "no")) return false;
  return {};
}

std::string_view PrintSwitch(bool on) { return on ? "yes" : "no"; }

std::optional<std::string> ParseFileName(std::string_view text) {
  if (text.empty() || text == "." || text == ".." || HasControlCharacter(text) ||
      text.find_first_of("/\\") != std::string_view::npos) {
    return {};
  }
  return std::string(text);
}

std::optional<std::size_t> IndexOf(std::string_view text, std::span<const std::string_view> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (EqualsIgnoringCase(text, names[i])) return i;
  }
  return {};
}

bool LooksLikeAddress(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return word == "*" || word == "::*" || LooksLikeHost(word);
}

std::optional<std::vector<std::string>> ParseAddresses(std::string_view text) {
  std::vector<std::string> words = SplitAtSpaces(text);
  if (!std::all_of(words.begin(), words.end(), LooksLikeAddress)) return {};
  return words;
}

std::optional<std::vector<SavePoint>> ParseSavePoints(std::string_view text) {
  constexpr int kMax = std::numeric_limits<int>::max();  // Seconds still fit as microseconds.
  const std::vector<std::string> words = SplitAtSpaces(text);
  if (words.size() % 2 != 0) return {};
  std::vector<SavePoint> points;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const auto seconds = ParseBetween(words[i], 1, kMax);
    const auto changes = ParseBetween(words[i + 1], 0, kMax);
    if (!seconds || !changes) return {};
    points.push_back({*seconds, *changes});
  }
  return points;
}

std::string PrintSavePoints(const std::vector<SavePoint>& points) {
  std::string text;
  for (const SavePoint& point : points) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " ", point.seconds, point.changes);
  }
  return text;
}

OutputLimit* LimitOfClass(std::string_view name, OutputLimits& limits) {
  const std::string lower = ToLower(name);
  if (lower == "normal") return &limits.normal;
  if (lower == "replica" || lower == "slave") return &limits.replica;
  return lower == "pubsub" ? &limits.pubsub : nullptr;
}

// Classes that `text` does not name keep what they have in `limits`.
std::optional<OutputLimits> ParseLimits(std::string_view text, OutputLimits limits) {
  const std::vector<std::string> words = SplitAtSpaces(text);
  if (words.empty() || words.size() % 4 != 0) return {};
  for (std::size_t i = 0; i < words.size(); i += 4) {
    OutputLimit* limit = LimitOfClass(words[i], limits);
    const auto hard = ParseSize(words[i + 1], 0, kMaxSizeBytes);
    const auto soft = ParseSize(words[i + 2], 0, kMaxSizeBytes);
    const auto seconds = ParseBetween(words[i + 3], 0, std::numeric_limits<int>::max());
    if (limit == nullptr || !hard || !soft || !seconds) return {};
    *limit = {*hard, *soft, *seconds};
  }
  return limits;
}

std::string PrintLimits(const OutputLimits& limits) {
  const auto print = [](const OutputLimit& limit) {
    return fmt::format("{} {} {}", limit.hard_bytes, limit.soft_bytes, limit.soft_seconds);
  };
  return fmt::format("normal {} slave {} pubsub {}", print(limits.normal), print(limits.replica),
                     print(limits.pubsub));
}

// In the order of TlsVersion.
constexpr std::string_view kTlsVersionNames[] = {"TLSv1.2", "TLSv1.3"};

std::optional<std::vector<TlsVersion>> ParseTlsVersions(std::string_view text) {
  std::vector<TlsVersion> versions;
  for (const std::string& word : SplitAtSpaces(text)) {
    const std::optional<std::size_t> index = IndexOf(word, kTlsVersionNames);
    if (!index) return {};
    versions.push_back(static_cast<TlsVersion>(*index));
  }
  return versions;
}

std::string PrintTlsVersions(const std::vector<TlsVersion>& versions) {
  std::string text;
  for (const TlsVersion version : versions) {
    if (!text.empty()) text += ' ';
    text += kTlsVersionNames[static_cast<std::size_t>(version)];
  }
  return text;
}

template <typename T>
Field WholeNumber(T Settings::*member, T min, T max) {
  return MakeField(
      member, Shape::kNumber, fmt::format("a whole number from {} to {}", min, max),
      [=](std::string_view text) { return ParseBetween(text, min, max); },
      [](T value) { return std::to_string(value); });
}

}  // namespace

Field Integer(int Settings::*member, int min, int max) { return WholeNumber(member, min, max); }

Field Integer(std::int64_t Settings::*member, std::int64_t min, std::int64_t max) {
  return WholeNumber(member, min, max);
}

Field Size(std::size_t Settings::*member, std::size_t min, std::size_t max) {
  std::string expected = "a size in bytes or with a unit such as mb";
  if (min > 0) expected += ", at least " + WithUnit(min);
  if (max < kMaxSizeBytes) expected += ", at most " + WithUnit(max);
  return MakeField(
      member, Shape::kNumber, expected,
      [=](std::string_view text) { return ParseSize(text, min, max); },
      [](std::size_t bytes) { return std::to_string(bytes); });
}

Field Budget(MemoryBudget Settings::*member) {
  return MakeField(member, Shape::kNumber,
                   "auto, a size in bytes or with a unit such as mb, or a percentage up to 100%",
                   ParseBudget, PrintBudget);
}

Field FileMode(int Settings::*member) {
  return MakeField(member, Shape::kNumber, "an octal mode from 0 to 777", ParseFileMode,
                   [](int mode) { return fmt::format("{:o}", mode); });
}

Field Switch(bool Settings::*member) {
  return MakeField(member, Shape::kSwitch, "yes or no", ParseSwitch, PrintSwitch);
}

Field Text(std::string Settings::*member) {
  const auto parse = [](std::string_view text) -> std::optional<std::string> {
    if (text.find('\0') != std::string_view::npos) return {};
    return std::string(text);
  };
  return MakeField(member, Shape::kText, "text", parse, std::identity());
}

Field Path(std::string Settings::*member, IfEmpty if_empty) {
  const auto parse = [=](std::string_view text) -> std::optional<std::string> {
    if (text.empty() && if_empty == IfEmpty::kRefuse) return {};
    // Only a shell expands "~". Here it would quietly name a directory called "~".
    if (text.starts_with('~') || HasControlCharacter(text)) return {};
    return std::string(text);
  };
  const std::string expected = fmt::format("a {}path with no leading ~ or control characters",
                                           if_empty == IfEmpty::kRefuse ? "non-empty " : "");
  return MakeField(member, Shape::kPath, expected, parse, std::identity());
}

Field FileName(std::string Settings::*member) {
  return MakeField(member, Shape::kText, "a file name, not a path", ParseFileName, std::identity());
}

Field Addresses(std::vector<std::string> Settings::*member) {
  return MakeField(member, Shape::kList,
                   "addresses or host names, without ports, separated by spaces", ParseAddresses,
                   [](const auto& words) { return fmt::format("{}", fmt::join(words, " ")); });
}

Field SavePoints(std::vector<SavePoint> Settings::*member) {
  return MakeField(member, Shape::kGrowingList,
                   R"(pairs of seconds (1 or more) and changes, such as "3600 1", or "" for none)",
                   ParseSavePoints, PrintSavePoints);
}

Field Limits(OutputLimits Settings::*member) {
  return {
      .shape = Shape::kList,
      .expected =
          "groups of a class (normal, replica or pubsub), a hard size, a soft size and "
          "seconds",
      .parse =
          [=](std::string_view text, Settings& settings) {
            const std::optional<OutputLimits> limits = ParseLimits(text, settings.*member);
            if (limits) settings.*member = *limits;
            return limits.has_value();
          },
      .print = [=](const Settings& settings) { return PrintLimits(settings.*member); },
  };
}

Field TlsVersions(std::vector<TlsVersion> Settings::*member) {
  return MakeField(member, Shape::kList, "TLSv1.2, TLSv1.3 or both", ParseTlsVersions,
                   PrintTlsVersions);
}

Field UserLines(std::vector<std::string> Settings::*member) {
  return {
      .shape = Shape::kLines,
      .expected = "a name and ACL rules, on one line",
      .parse =
          [=](std::string_view text, Settings& settings) {
            if (SplitAtSpaces(text).empty() || HasControlCharacter(text)) return false;
            (settings.*member).emplace_back(text);
            return true;
          },
      .print =
          [=](const Settings& settings) {
            return fmt::format("{}", fmt::join(settings.*member, "\n"));
          },
  };
}

template <typename T>
Field Choice(T Settings::*member, const std::vector<std::string_view>& names) {
  const auto parse = [=](std::string_view text) -> std::optional<T> {
    const std::optional<std::size_t> index = IndexOf(text, names);
    if (!index) return {};
    return static_cast<T>(*index);
  };
  return MakeField(member, IndexOf("yes", names) ? Shape::kSwitch : Shape::kText,
                   fmt::format("one of {}", fmt::join(names, ", ")), parse,
                   [=](T value) { return names.at(static_cast<std::size_t>(value)); });
}

template Field Choice(bool Settings::*, const std::vector<std::string_view>&);
template Field Choice(ClientCertificates Settings::*, const std::vector<std::string_view>&);
template Field Choice(EvictionPolicy Settings::*, const std::vector<std::string_view>&);
template Field Choice(LogLevel Settings::*, const std::vector<std::string_view>&);
template Field Choice(Permission Settings::*, const std::vector<std::string_view>&);
template Field Choice(SyncPolicy Settings::*, const std::vector<std::string_view>&);

std::string Field::Join(std::span<const std::string> words) const {
  std::vector<std::string> parts(words.begin(), words.end());
  // A line is split again, and must give the same words.
  if (shape == Shape::kLines) std::ranges::transform(words, parts.begin(), QuoteWord);
  return fmt::format("{}", fmt::join(parts, " "));
}

Field Secret(Field field) {
  field.is_secret = true;
  return field;
}

Field OnlyDefault(Field field, std::string_view reason) {
  field.is_fixed = true;
  const std::string only = field.print(Settings());
  field.expected = fmt::format("{}, as {}", only.empty() ? R"("")" : only, reason);
  field.parse = [parse = field.parse](std::string_view text, Settings&) {
    Settings changed;
    return parse(text, changed) && changed == Settings();
  };
  return field;
}

}  // namespace footfall::config
