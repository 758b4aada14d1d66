#include <string>
#include <utility>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/reply_later.h"
#include "server/dispatch/busy_scripts.h"

namespace footfall::commands {
namespace {

void Shutdown(Call& call) {
  using Save = ShutdownRequest::Save;
  if (call.args().size() == 2 && EqualsIgnoringCase(call.arg(1), "abort")) {
    return call.services().abort_shutdown([reply = ReplyLater(call)](bool was_waiting) {
      reply(was_waiting ? "" : "ERR No shutdown in progress.");
    });
  }
  ShutdownRequest request;
  for (const std::string_view word : call.args().subspan(1)) {
    if (EqualsIgnoringCase(word, "save") && request.save != Save::kNever) {
      request.save = Save::kAlways;
    } else if (EqualsIgnoringCase(word, "nosave") && request.save != Save::kAlways) {
      request.save = Save::kNever;
    } else if (EqualsIgnoringCase(word, "force")) {
      request.force = true;
    } else if (EqualsIgnoringCase(word, "now")) {
      request.now = true;
    } else {
      return call.reply().Error(kSyntaxError);
    }
  }
  if (request.save != Save::kNever && call.services().busy_scripts.any()) {
    return call.reply().Error(kBusy);
  }
  request.on_refused = [reply = ReplyLater(call)] {
    reply("ERR Errors trying to SHUTDOWN. Check logs.");
  };
  call.services().shut_down(std::move(request));
}

void Time(Call& call) {
  call.reply().Array(2);
  call.reply().Bulk(std::to_string(call.now_us() / 1'000'000));
  call.reply().Bulk(std::to_string(call.now_us() % 1'000'000));
}

// clang-format off
constexpr Command kServerCommands[] = {
    {.name = "shutdown", .syntax = "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", .arity = -1,
     .flags = kAdmin | kNoScript | kNoMulti | kAllowBusy, .handler = Shutdown,
     .summary = "Stops the server, once replicas have caught up (unless NOW) and after a save if "
                "there are save points. If that fails it keeps running, unless FORCE is given."},
    {.name = "time", .arity = 1,
     .flags = kFast, .handler = Time,
     .summary = "Gives the server's Unix time, as seconds and microseconds."},
};
// clang-format on

}  // namespace

Family ServerCommands() { return {"Server", "server", 0, kServerCommands, kWhileLoading}; }

}  // namespace footfall::commands
