#include "server/commands/families.h"

#include "server/commands/series/families.h"

namespace footfall::commands {

std::vector<Family> AllFamilies() {
  return {
      HllCommands(),
      SeriesWriteCommands(),
      SeriesImportCommands(),
      SeriesReadCommands(),
      SeriesBreakdownCommands(),
      SeriesCohortCommands(),
      SeriesCatalogueCommands(),
      SeriesPolicyCommands(),
      SeriesDumpCommands(),
      StringCommands(),
      CounterCommands(),
      KeyCommands(),
      ExpiryCommands(),
      DumpCommands(),
      DatabaseCommands(),
      TransactionCommands(),
      ScriptCommands(),
      PubSubCommands(),
      ConnectionCommands(),
      ClientCommands(),
      AclCommands(),
      PersistenceCommands(),
      ReplicationCommands(),
      FailoverCommands(),
      ClusterCommands(),
      MigrationCommands(),
      SeriesGatheringCommands(),
      RelayCommands(),
      ServerCommands(),
      ConfigCommands(),
      ObjectCommands(),
      DiagnosticCommands(),
      CatalogCommands(),
  };
}

}  // namespace footfall::commands
