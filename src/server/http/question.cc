#include "server/http/question.h"

namespace footfall::http {

std::string_view PeriodOf(const Request& request) { return request.Parameter("period", "30d"); }

Words WithFilters(Words words, const Request& request) {
  for (const auto& [key, value] : request.parameters) {
    const std::string_view name = key;
    if (!name.starts_with("where.") && !name.starts_with("like.")) continue;
    const std::size_t dot = name.find('.');
    words.insert(words.end(), {name.substr(0, dot), name.substr(dot + 1), value});
  }
  return words;
}

absl::StatusOr<Json> AskAboutSeries(LocalClient& client, const Request& request,
                                    std::string_view command, const Words& last_words) {
  Words words = request.Parameters("series");
  if (words.empty()) return Error("ERR the parameter series is missing");
  words.insert(words.begin(), command);
  words.insert(words.end(), last_words.begin(), last_words.end());
  return client.Call(words);
}

}  // namespace footfall::http
