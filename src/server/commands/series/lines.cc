#include "server/commands/series/lines.h"

#include <algorithm>

#include "server/commands/series/replies.h"

namespace footfall::commands {
namespace {

// More would take gigabytes to send. It is a limit on the answer, so that LIMIT 0 never cuts one
// short.
constexpr std::size_t kMaxLines = 1'000'000;

}  // namespace

rows::Ranking RankingFor(const ReadOptions& options) {
  return {options.order, std::min(options.limit, kMaxLines + 1)};
}

void WriteLines(resp::Writer& reply, std::span<const rows::Line> lines) {
  reply.Array(lines.size());
  for (const rows::Line& line : lines) {
    reply.Array(4);
    reply.Bulk(line.name);
    reply.Integer(static_cast<std::int64_t>(line.visitors));
    WriteOrNull(reply, line.views);
    reply.Bulk(line.is_partial ? "partial" : "ok");
  }
}

void ReplyWithLines(Call& call, std::span<const rows::Line> lines) {
  if (lines.size() <= kMaxLines) return WriteLines(call.reply(), lines);
  call.reply().Error(
      fmt::format("ERR the answer has more rows than the limit of {}; give a LIMIT", kMaxLines));
}

}  // namespace footfall::commands
