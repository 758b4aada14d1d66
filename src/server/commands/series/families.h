// The families of UV commands. Each is one file, which ends with its rows.
#pragma once

#include "server/commands/common/handler.h"

namespace footfall::commands {

Family SeriesWriteCommands();
Family SeriesImportCommands();
Family SeriesReadCommands();
Family SeriesBreakdownCommands();
Family SeriesCohortCommands();
Family SeriesCatalogueCommands();
Family SeriesPolicyCommands();
Family SeriesDumpCommands();
Family SeriesGatheringCommands();

}  // namespace footfall::commands
