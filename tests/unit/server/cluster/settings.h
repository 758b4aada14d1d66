#pragma once

#include <initializer_list>
#include <string_view>

#include "base/check.h"
#include "server/config/settings.h"
#include "server/config/table.h"

namespace footfall::test {

// Those of the node on `port`. Each of `groups` is a value of cluster-group.
inline config::Settings NodeSettings(int port, std::initializer_list<std::string_view> groups) {
  config::Settings settings;
  settings.port = port;
  settings.bind = {"127.0.0.1"};
  settings.cluster_enabled = true;
  for (const std::string_view group : groups) {
    FOOTFALL_CHECK(config::FindSetting("cluster-group")->Parse(group, settings).ok());
  }
  return settings;
}

// Group a has {shop} in slot 3808 and {news} in 5161. Group b has {docs} in 13556.
inline config::Settings NodeSettings(int port) {
  return NodeSettings(port, {"a 0-8191,16383 127.0.0.1:7001 127.0.0.1:7002",
                             "b 8192-16382 127.0.0.1:7003 127.0.0.1:7004"});
}

}  // namespace footfall::test
