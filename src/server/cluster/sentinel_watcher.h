#pragma once

#include <cstddef>
#include <future>
#include <optional>
#include <thread>

#include "server/cluster/topology.h"
#include "server/config/live_settings.h"
#include "server/remote/dialer.h"

namespace footfall::cluster {

// Asks one Sentinel about every group, several times a second and on its own thread, and tells the
// topology. It only listens: a node's role changes when Sentinel sends it REPLICAOF.
class SentinelWatcher {
 public:
  // `index` is the Sentinel's in the setting cluster-sentinels.
  SentinelWatcher(std::size_t index, Topology& topology, const config::LiveSettings& settings,
                  remote::TlsSource tls);
  ~SentinelWatcher();

  // Returns once the Sentinel has been asked, or has proved out of reach.
  void AwaitFirstRound() const { first_round_ended_.wait(); }

 private:
  void Run();
  absl::Status Watch(remote::Channel& channel);
  absl::Status AskAbout(remote::Channel& channel, const Group& group);
  void EndRound(const absl::Status& outcome);

  const std::size_t index_;
  Topology& topology_;
  const config::LiveSettings& settings_;
  const config::Address address_;
  remote::Dialer dialer_;
  std::optional<absl::Status> last_outcome_;
  std::promise<void> first_round_;
  const std::future<void> first_round_ended_ = first_round_.get_future();
  std::thread thread_;
};

}  // namespace footfall::cluster
