footfall_library(series PRECOMPILED
  SOURCES addition.cc catalogue.cc coverage.cc day_keys.cc editing.cc first_release.cc keyring.cc
          ledger.cc ledger_store.cc lifecycle.cc live_policies.cc names.cc policy_list.cc
          policy_text.cc query.cc retention.cc roll_up.cc row_tidier.cc series.cc stored_fine.cc
          stored_intervals.cc stored_policies.cc stored_rows.cc union_cache.cc writer.cc
  PUBLIC footfall::calendar footfall::keyspace footfall::rows absl::flat_hash_map
  PRIVATE footfall::rdb footfall::sha1 absl::strings spdlog::spdlog)
