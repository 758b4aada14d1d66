#include "tools/export/sketch_file.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include <absl/strings/escaping.h>

#include "tools/export/output.h"

namespace footfall::exporter {
namespace {

constexpr int kSketchFileVersion = 1;

absl::StatusOr<SketchLine> ParseDumpLine(const nlohmann::json& object) {
  const auto decode = [&](const char* field, std::string& bytes) {
    return absl::Base64Unescape(object.at(field).get_ref<const std::string&>(), &bytes);
  };
  DumpLine line{object.value("series", ""), object.at("span").get<std::string>(), ""};
  if (!decode("dump", line.dump) || (line.series.empty() && !decode("series_base64", line.series)))
    return Error("its base64 is damaged");
  return SketchLine(std::move(line));
}

}  // namespace

std::string Encode(const FirstLine& line) {
  return fmt::format("{}{},\"series_count\":{}}}\n", kSketchFileStart, kSketchFileVersion,
                     line.series_count);
}

std::string Encode(const DumpLine& line) {
  const std::optional<std::string> name = JsonString(line.series);
  return fmt::format(
      "{{{},\"span\":\"{}\",\"dump\":\"{}\"}}\n",
      name ? "\"series\":" + *name : R"("series_base64":")" + absl::Base64Escape(line.series) + '"',
      line.span, absl::Base64Escape(line.dump));
}

std::string Encode(const LastLine& line) {
  return fmt::format("{{\"dump_count\":{}}}\n", line.dump_count);
}

absl::StatusOr<SketchLine> ParseSketchLine(std::string_view text) {
  try {
    const nlohmann::json object = nlohmann::json::parse(text);
    if (object.contains("dump_count"))
      return SketchLine(LastLine{object.at("dump_count").get<std::uint64_t>()});
    if (!object.contains("footfall_sketches")) return ParseDumpLine(object);
    if (object.at("footfall_sketches").get<int>() != kSketchFileVersion)
      return Error("the file is from a later release");
    return SketchLine(FirstLine{object.at("series_count").get<std::uint64_t>()});
  } catch (const nlohmann::json::exception&) {
    return Error("it is cut short, or is not a line that footfall export --sketches writes");
  }
}

}  // namespace footfall::exporter
