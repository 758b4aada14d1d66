footfall_library(series PRECOMPILED
  SOURCES addition.cc catalogue.cc coverage.cc disjoint_cover.cc editing.cc first_release.cc
          ledger.cc ledger_store.cc lifecycle.cc live_policies.cc names.cc policy_list.cc
          policy_text.cc query.cc reader.cc retention.cc roll_up.cc series.cc stored_policies.cc
          todays_keys.cc trend.cc union_cache.cc views.cc visitors.cc writer.cc
  PUBLIC footfall::calendar footfall::keyspace absl::flat_hash_map
  PRIVATE spdlog::spdlog)
