// Turns a request's parameters into a command about series.
#pragma once

#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/http/json.h"
#include "server/http/local_client.h"
#include "server/http/message.h"

namespace footfall::http {

using Words = std::vector<std::string_view>;

std::string_view PeriodOf(const Request& request);

// Those words, and then a filter for each parameter `where.DIMENSION` or `like.DIMENSION`.
Words WithFilters(Words words, const Request& request);

// Runs the command with every series of the request, and then those words.
absl::StatusOr<Json> AskAboutSeries(LocalClient& client, const Request& request,
                                    std::string_view command, const Words& last_words);

}  // namespace footfall::http
