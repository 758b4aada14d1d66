// The file that `footfall export --sketches` writes. Each line is a JSON object:
//
//   {"footfall_sketches":1,"series_count":1}
//   {"series":"uv:{home}","span":"2026-11-07","dump":"AQMAAABVVEMK..."}
//   {"series":"uv:{home}","span":"record","dump":"AQMAAABVVEMA..."}
//   {"dump_count":2}
//
// A dump is the argument of UV.RESTORE, in base64. A name that is not UTF-8 is in base64 too, as
// "series_base64". The last line shows that the file is whole, and another file may follow it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "base/status.h"

namespace footfall::exporter {

inline constexpr std::string_view kSketchFileStart = R"({"footfall_sketches":)";
// In the place of a span, for the dump of what became of the days that have nothing stored.
inline constexpr std::string_view kRecordOfDays = "record";

struct FirstLine {
  std::uint64_t series_count;
};
struct DumpLine {
  std::string series;
  std::string span;
  std::string dump;
};
struct LastLine {
  std::uint64_t dump_count;
};
using SketchLine = std::variant<FirstLine, DumpLine, LastLine>;

// With the line end.
std::string Encode(const FirstLine& line);
std::string Encode(const DumpLine& line);
std::string Encode(const LastLine& line);

// Accepts untrusted bytes.
absl::StatusOr<SketchLine> ParseSketchLine(std::string_view text);

}  // namespace footfall::exporter
