// What the UV commands' arguments stand for. A Read function that returns nothing has already
// replied with the error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"
#include "data/series/writer.h"
#include "data/transfer/sent_sketch.h"
#include "server/commands/common/handler.h"
#include "server/commands/series/words.h"

namespace footfall::commands {

// The series and the period after them, without any filter. UV.OVERLAP has a second such query.
absl::StatusOr<series::Query> ParseQuery(const Request& request, std::size_t index,
                                         series::PolicyView& policies, std::int64_t now_ms);
std::optional<series::Query> ReadQuery(Call& call, std::size_t index = 0);

// A query with the options that follow `fixed_words` more words after its period.
struct Question {
  series::Query query;  // It has the filter.
  ReadOptions options;
};
std::optional<Question> ReadQuestion(Call& call, ReadOptions::Allowed allowed,
                                     std::size_t fixed_words = 0, std::size_t index = 0);

// False, after replying with the error, if the status is one. kFailedPrecondition is -IDENTITY.
bool Accept(Call& call, const absl::Status& status);
// False, after replying with the error, if one person could be two visitors in them.
bool CheckIdentitiesJoin(Call& call, std::span<const series::Query::Subject> series);
// The same, if the server lacks the policy's id key.
bool CheckHasIdKey(Call& call, const calendar::Policy& policy);
// For a `purpose` that only whole days serve.
absl::Status CheckWholeDays(const series::Period& period, std::string_view purpose);

// The series in that argument. It refers to Call::policies.
std::optional<series::Series> ReadSeries(Call& call, std::size_t argument = 1);

// The time in argument 2, and the spans that take an event at that time.
std::optional<series::Event> ReadEvent(Call& call, const series::Series& series);
// It is fine if they all are. For `target`, see SentSketch::Decode.
std::optional<series::SentSketch> ReadUnionOfSketches(Call& call, resp::Arguments sketches,
                                                      const calendar::Identity* target);

// With OK, if there is none.
void ReplyWith(Call& call, const std::optional<series::Failure>& failure);
// For any but a forbidden key, whose denial has to be logged too.
std::string ErrorFor(const series::Failure& failure);
// Replies with the error.
void RefuseSeries(Call& call, const series::Failure& failure);

}  // namespace footfall::commands
