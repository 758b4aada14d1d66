// UV.SERIES, which lists the series of this node, or with CLUSTER those of every group.
#pragma once

#include "server/commands/common/handler.h"

namespace footfall::commands {

void PrepareListing(Request& request, Worker& worker);
void UvSeries(Call& call);

}  // namespace footfall::commands
