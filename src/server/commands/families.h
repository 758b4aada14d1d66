// Each family is one file, which ends with its rows.
#pragma once

#include <vector>

#include "server/commands/common/handler.h"

namespace footfall::commands {

// In the order of the reference.
std::vector<Family> AllFamilies();

Family HllCommands();
Family StringCommands();
Family CounterCommands();
Family KeyCommands();
Family ExpiryCommands();
Family DumpCommands();
Family DatabaseCommands();
Family TransactionCommands();
Family ScriptCommands();
Family PubSubCommands();
Family ConnectionCommands();
Family ClientCommands();
Family AclCommands();
Family PersistenceCommands();
Family ReplicationCommands();
Family FailoverCommands();
Family ClusterCommands();
Family MigrationCommands();
Family RelayCommands();
Family ServerCommands();
Family ConfigCommands();
Family ObjectCommands();
Family DiagnosticCommands();
Family CatalogCommands();

}  // namespace footfall::commands
