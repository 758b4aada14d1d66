// Hands the settings to the data layer, which knows nothing of them.
#pragma once

#include "data/keyspace/keyspace.h"
#include "data/persistence/options.h"
#include "server/config/live_settings.h"

namespace footfall::config {

persistence::Options PersistenceOptions(const Settings& settings);

// `settings` must outlive the result.
persistence::CurrentOptions CurrentPersistenceOptions(const LiveSettings& settings);

// Sets the keyspace's rules from the settings, now and after each change to them.
void KeepRulesCurrent(keyspace::Keyspace& keyspace, LiveSettings& settings);

}  // namespace footfall::config
