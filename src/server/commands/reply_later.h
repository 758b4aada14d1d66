#pragma once

#include <string>
#include <utility>

#include "server/commands/common/handler.h"

namespace footfall::commands {

// Holds the client's later requests back, but not its thread, until the function returned is
// called, from any thread, with the error to reply with or with "" for OK. Only for
// Origin::kClient.
inline auto ReplyLater(Call& call) {
  call.session().state = Session::State::kWaiting;
  return [post = call.session().post](std::string error) {
    post([error = std::move(error)](Session& session) {
      session.state = Session::State::kReady;
      if (session.muted()) return;
      error.empty() ? session.reply.Ok() : session.reply.Error(error);
      session.reply.TakeErrorCode();  // Or the next command would be counted as failed.
    });
  };
}

}  // namespace footfall::commands
