#include "server/remote/answers.h"

#include <algorithm>
#include <string_view>

#include <spdlog/spdlog.h>

namespace footfall::remote {

std::string FailureOf(const Peers::Answer& answer) {
  if (!answer.ok()) return std::string(Message(answer.status()));
  if (!answer->is_error) return "";
  // An older node quotes the arguments, and a published message does not belong in the log.
  return answer->text.empty() ? "ERR" : answer->text.substr(0, answer->text.find(", with args"));
}

bool TakesNoPart(const Peers::Answer& answer) {
  constexpr std::string_view kRefusals[] = {"NOPERM", "NOAUTH", "DENIED", "ERR unknown",
                                            "cannot log in"};
  const std::string failure = FailureOf(answer);
  return std::ranges::any_of(kRefusals, [&](auto start) { return failure.starts_with(start); });
}

void WarnThatItTakesNoPart(const config::Address& node, std::string_view what,
                           const Peers::Answer& answer) {
  spdlog::warn(
      "{} are not shared with node {}. It needs this release, and to let in masteruser with "
      "masterauth and +peer: {}",
      what, node.ToString(), FailureOf(answer));
}

}  // namespace footfall::remote
