// What the nodes of a cluster ask one another for a client's read. See other_groups.h.
#include <memory>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/other_groups.h"
#include "server/commands/series/reading.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/long_read.h"

namespace footfall::commands {
namespace {

void PeerRun(Call& call) {
  Session session(call.session().peer, call.session().post);
  session.user = ReadAskingUser(call);
  if (session.user == nullptr) return;
  if (call.arg(3) != "2" && call.arg(3) != "3") return call.reply().Error(kSyntaxError);
  resp::Writer& reply = session.reply;
  reply.set_protocol(call.arg(3) == "2" ? resp::Protocol::kResp2 : resp::Protocol::kResp3);

  const resp::Arguments args = call.args().subspan(4);
  const Lookup lookup = call.services().table.Resolve(args);
  if (lookup.outcome != Lookup::kFound || (lookup.command->flags & kReadsSeries) != kReadsSeries)
    return call.reply().Error(fmt::format("ERR {} is not a read of series", Quoted(args[0])));
  Request request(*lookup.command, args, session, call.services().keyspace);
  for (const keyspace::Key& series : request.keys) {
    if (!CheckReadsHere(call, series.slot())) return;
  }
  WithShardsOfRead(request, call.worker(), [&](bool has_them) {
    Call read(request, session, call.worker(), reply, call.now_us() * 1000, call.gathering());
    has_them ? request.command.handler(read) : reply.Error(kBusy);
  });
  call.reply().Bulk(reply.buffer().view());
  CheckAnswerFits(call);
}

// They are not kReadOnly, which would give them to every user who has @read.
constexpr Flags kAnswersPeer = kAdmin | kNoScript | kNoMulti | kReadsDirectory;

// clang-format off
constexpr Command kSeriesGatheringCommands[] = {
    {.name = "peer|read",
     .syntax = "rights time policies precision numseries series [series ...] numwords "
               "[filter-word ...] question [question ...]", .arity = -10,
     .flags = kAnswersPeer, .prepare = ReleaseShards, .handler = PeerRead,
     .summary = "Gives the union of some of this node's series for each of some periods."},
    {.name = "peer|top",
     .syntax = "rights time policies glob period [LIMIT count] [ORDER <VISITORS|VIEWS>]",
     .arity = -7,
     .flags = kAnswersPeer, .prepare = ReleaseShards, .handler = PeerTop,
     .summary = "Gives this node's slots, and the top series in them."},
    {.name = "peer|series", .syntax = "rights shard pattern", .arity = 5,
     .flags = kAnswersPeer, .prepare = ReleaseShards, .handler = PeerSeries,
     .summary = "Gives this node's slots, and the series that one shard has in them."},
    {.name = "peer|run", .syntax = "rights protocol command series [arg ...]", .arity = -6,
     .flags = kAnswersPeer, .prepare = ReleaseShards, .handler = PeerRun,
     .summary = "Gives the bytes of the reply to a read of series, for another node's dashboard."},
};
// clang-format on

}  // namespace

Family SeriesGatheringCommands() {
  return {"Reads between nodes", "cluster", 0, kSeriesGatheringCommands};
}

}  // namespace footfall::commands
