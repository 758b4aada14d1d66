#pragma once

#include "server/commands/handler.h"

namespace footfall::commands {

void PrepareTrend(Request& request, Worker& worker);
void UvTrend(Call& call);

}  // namespace footfall::commands
