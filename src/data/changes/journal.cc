#include "data/changes/journal.h"

#include "sketch/hll/stand_in.h"

namespace footfall::changes {

resp::Writer& Journal::Begin(int database) {
  if (command_count_++ == 0) {
    first_database_ = database;
  } else if (database != last_database_) {
    WriteSelect(commands_, database);
  }
  last_database_ = database;
  return commands_;
}

void Journal::AddRaised(int database, std::string_view key, std::span<const hll::Register> raised) {
  if (!enabled()) return;
  resp::Writer& command = Begin(database);
  command.Array(2 + raised.size());
  command.Bulk("PFADD");
  command.Bulk(key);
  for (const hll::Register each : raised) {
    const auto element = hll::StandIn(each);
    command.Bulk({element.data(), element.size()});
  }
}

void Journal::Announce(std::span<const std::string_view> command, bool at_once) {
  Tap* tap = stream_.tap();
  if (tap == nullptr) return;
  if (!at_once) return announcements_.Strings(command);
  resp::Writer alone;
  alone.Strings(command);
  tap->Announce(alone.buffer().view());
}

void Journal::SendAnnouncements() {
  if (Tap* tap = stream_.tap()) tap->Announce(announcements_.buffer().view());
  announcements_.Clear();
  announcements_.buffer().Trim();
}

void Journal::AppendToStream() {
  stream_.Append({.commands = commands_.buffer().view(),
                  .needs_transaction = command_count_ > 1,
                  .first_database = first_database_,
                  .last_database = last_database_});
  command_count_ = 0;
  commands_.Clear();
  commands_.buffer().Trim();
}

}  // namespace footfall::changes
