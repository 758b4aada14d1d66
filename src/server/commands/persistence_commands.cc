#include <string_view>

#include <fmt/core.h>

#include "base/text.h"
#include "data/persistence/persistence.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/reply_later.h"

namespace footfall::commands {
namespace {

constexpr std::string_view kAlreadySaving = "ERR Background save already in progress";

bool SavingInBackground(const persistence::Saver& saver) {
  const persistence::SaveStatus status = saver.status();
  return status.saving && status.in_background;
}

void Save(Call& call) {
  persistence::Saver& saver = call.services().persistence.saver();
  if (SavingInBackground(saver)) return call.reply().Error(kAlreadySaving);
  saver.Schedule([reply = ReplyLater(call)](const absl::Status& status) {
    reply(status.ok() ? "" : fmt::format("ERR {}", Message(status)));
  });
}

void BgSave(Call& call) {
  if (call.args().size() > 2 ||
      (call.args().size() == 2 && !EqualsIgnoringCase(call.arg(1), "schedule"))) {
    return call.reply().Error(kSyntaxError);
  }
  persistence::Saver& saver = call.services().persistence.saver();
  // In a transaction, this instant has only half of it.
  const bool at_once = call.origin() == Origin::kClient;
  if (at_once && saver.StartNow()) return call.reply().Simple("Background saving started");
  if (SavingInBackground(saver)) return call.reply().Error(kAlreadySaving);
  if (at_once && call.args().size() == 1 &&
      call.services().persistence.rewriter().status().rewriting) {
    return call.reply().Error(
        "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE");
  }
  saver.Schedule();
  call.reply().Simple("Background saving scheduled");
}

void LastSave(Call& call) {
  call.reply().Integer(call.services().persistence.saver().status().last_success_ms / 1000);
}

void BgRewriteAof(Call& call) {
  persistence::Persistence& persistence = call.services().persistence;
  if (!persistence.rewriter().Schedule()) {
    return call.reply().Error("ERR Background append only file rewriting already in progress");
  }
  const bool waits = call.origin() != Origin::kClient || persistence.saver().status().saving;
  call.reply().Simple(waits ? "Background append only file rewriting scheduled"
                            : "Background append only file rewriting started");
}

// clang-format off
constexpr Command kPersistenceCommands[] = {
    {.name = "save", .arity = 1,
     .flags = kAdmin | kNoScript | kNoMulti, .handler = Save,
     .summary = "Writes a snapshot, and answers once it is on disk. Other clients do not wait."},
    {.name = "bgsave", .syntax = "[SCHEDULE]", .arity = -1,
     .flags = kAdmin | kNoScript | kAllShards, .handler = BgSave,
     .summary = "Starts writing a snapshot of this instant, or in a transaction, of one after it."},
    {.name = "lastsave", .arity = 1,
     .flags = kFast, .acl = acl::kAdmin | acl::kDangerous, .handler = LastSave,
     .summary = "Gives the Unix time of the last successful save, or of the start."},
    {.name = "bgrewriteaof", .arity = 1,
     .flags = kAdmin | kNoScript, .handler = BgRewriteAof,
     .summary = "Starts replacing the append-only log with a short one that has the same data."},
};
// clang-format on

}  // namespace

Family PersistenceCommands() { return {"Persistence", "server", 0, kPersistenceCommands}; }

}  // namespace footfall::commands
