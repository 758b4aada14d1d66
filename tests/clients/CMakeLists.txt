# The tests that use what `download` fetches belong to the `clients` test preset alone.
footfall_test(clients
  SOURCES
    dashboard_test.cc
    deployment.cc
    examples_test.cc
    exporter_test.cc
    failover_test.cc
    growth_test.cc
    library_test.cc
    login.cc
    publish_test.cc
    redis_tools_test.cc
    stackexchange_test.cc
    terminal.cc
  LINK test_deployments)
