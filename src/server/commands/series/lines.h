// The ranked lines with which UV.BREAKDOWN and UV.TOP reply.
#pragma once

#include <span>

#include "server/commands/common/handler.h"
#include "server/commands/series/words.h"
#include "sketch/rows/ranking.h"

namespace footfall::commands {

rows::Ranking RankingFor(const ReadOptions& options);

void WriteLines(resp::Writer& reply, std::span<const rows::Line> lines);
// The same, or an error if they are too many.
void ReplyWithLines(Call& call, std::span<const rows::Line> lines);

}  // namespace footfall::commands
