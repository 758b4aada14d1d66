#include "changes/journal.h"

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
