#include "server/scripting/script.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/words.h"

namespace footfall::scripting {
namespace {

constexpr std::pair<std::string_view, bool Script::*> kShebangFlags[] = {
    {"no-writes", &Script::no_writes},
    {"allow-oom", &Script::allow_oom},
    {"allow-stale", &Script::allow_stale},
    {"no-cluster", &Script::no_cluster},
    {"allow-cross-slot-keys", &Script::allow_cross_slot_keys},
};

absl::Status ReadFlags(std::string_view list, Script& script) {
  if (list.empty()) return absl::OkStatus();
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::string_view name = list.substr(begin, list.find(',', begin) - begin);
    const auto* flag = std::ranges::find(kShebangFlags, name, [](auto row) { return row.first; });
    if (flag == std::end(kShebangFlags)) {
      return Error("ERR Unexpected flag in script shebang: {}", name);
    }
    script.*flag->second = true;
    begin += name.size() + 1;
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view Script::body() const {
  const std::string_view text = source;
  return has_shebang ? text.substr(text.find('\n')) : text;
}

absl::Status ReadShebang(Script& script) {
  const std::string_view source = script.source;
  if (!source.starts_with("#!")) return absl::OkStatus();
  const std::size_t line_end = source.find('\n');
  if (line_end == std::string_view::npos) return Error("ERR Invalid script shebang");
  const auto words = SplitWords(source.substr(0, line_end));
  if (!words) return Error("ERR Invalid engine in script shebang");
  if (words->front() != "#!lua") {
    return Error("ERR Unexpected engine in script shebang: {}", words->front());
  }

  constexpr std::string_view kFlags = "flags=";
  for (const std::string_view option : std::span(*words).subspan(1)) {
    if (!option.starts_with(kFlags)) return Error("ERR Unknown lua shebang option: {}", option);
    FOOTFALL_RETURN_IF_ERROR(ReadFlags(option.substr(kFlags.size()), script));
  }
  script.has_shebang = true;
  return absl::OkStatus();
}

}  // namespace footfall::scripting
