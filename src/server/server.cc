#include "server/server.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <functional>
#include <future>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <spdlog/spdlog.h>

#include "base/io/data_directory.h"
#include "base/io/posix_file_system.h"
#include "base/random.h"
#include "base/version.h"
#include "data/keyspace/shard_lock.h"
#include "data/persistence/persistence.h"
#include "data/series/catalogue.h"
#include "server/allocator.h"
#include "server/cluster/membership.h"
#include "server/cluster/node_file.h"
#include "server/cluster/role_file.h"
#include "server/cluster/sentinel_watcher.h"
#include "server/commands/families.h"
#include "server/config/client_memory.h"
#include "server/config/data_options.h"
#include "server/dispatch/background_reads.h"
#include "server/dispatch/replayer.h"
#include "server/dispatch/routing.h"
#include "server/dispatch/shared_state.h"
#include "server/failover/coordinator.h"
#include "server/housekeeper.h"
#include "server/http/gateway.h"
#include "server/http/site.h"
#include "server/logging.h"
#include "server/migration/coordinator.h"
#include "server/net/network.h"
#include "server/process.h"
#include "server/relay/relay.h"
#include "server/remote/peers.h"
#include "server/replication/follower.h"
#include "server/replication/replication.h"
#include "server/service_manager.h"
#include "server/sessions/registry.h"
#include "server/shutdown.h"
#include "sketch/hll/simd.h"

namespace footfall::server {
namespace {

using dispatch::ShutdownRequest;

constexpr std::chrono::milliseconds kWaitBeforeLoadingReplies{250};

std::string Describe(const net::Listeners& listeners) {
  std::string places;
  for (const auto& listener : listeners) {
    places += (places.empty() ? "" : ", ") + listener->name();
    if (listener->is_tls()) places += " with TLS";
  }
  return places;
}

// Owns the parts and wires them together. The calling thread accepts clients and shuts down.
class Server {
 public:
  explicit Server(const config::Settings& settings)
      : settings_(settings), live_settings_(settings), keyspace_(settings.databases) {
    config::KeepRulesCurrent(keyspace_, live_settings_);
  }

  ~Server() {
    // The event loops use the persistence while they run, and it posts replies to them until it has
    // gone.
    if (network_) network_->Stop();
    peers_.Stop();
    http_.reset();
    background_reads_.reset();
    migration_.reset();
    sentinels_.clear();
    follower_.reset();
    housekeeper_.reset();
    relay_.reset();
    failover_.reset();
    replication_.reset();
    persistence_.reset();
  }

  absl::Status Run(const config::ConfigFile::Origin& config_file,
                   const std::optional<config::Address>& joined_as) {
    auto shared_state = dispatch::SharedState::Create(commands::AllFamilies(), settings_, files_,
                                                      config_file, joined_as);
    if (!shared_state.ok()) return shared_state.status();
    shared_state_ = *std::move(shared_state);
    if (settings_.tls_port != 0) FOOTFALL_RETURN_IF_ERROR(LoadTls(settings_));
    FOOTFALL_RETURN_IF_ERROR(OutgoingTls().status());
    // Listening comes before loading, so that a busy port is reported at once.
    absl::StatusOr<net::Listeners> listeners = net::OpenListeners(control_, settings_);
    if (!listeners.ok()) return listeners.status();
    const absl::StatusOr<net::Listeners> http_listeners =
        net::OpenHttpListeners(control_, settings_);
    if (!http_listeners.ok()) return http_listeners.status();
    auto directory_lock = io::OpenDataDirectory(files_, settings_.dir);
    if (!directory_lock.ok()) return directory_lock.status();
    directory_lock_ = *std::move(directory_lock);
    persistence_.emplace(keyspace_, shared_state_->script_store(), files_, clock_,
                         config::CurrentPersistenceOptions(live_settings_));
    replication_.emplace(keyspace_, *persistence_, clock_, live_settings_);
    CreateServices();
    FOOTFALL_RETURN_IF_ERROR(TakeFirstRole());
    const std::string places = Describe(*listeners);

    NotifyLoading();
    services_->loading = true;
    FOOTFALL_RETURN_IF_ERROR(StartHttp(*http_listeners));
    std::future<absl::Status> loaded = std::async(std::launch::async, &Server::Load, this);
    // Clients of a server that has little to load are better served by a moment's wait.
    loaded.wait_for(kWaitBeforeLoadingReplies);
    network_.emplace(*std::move(listeners), tls_, *services_);
    control_.run();  // Until the load is over.
    FOOTFALL_RETURN_IF_ERROR(loaded.get());
    control_.restart();

    StartUpkeep();
    spdlog::info("Footfall {} is ready on {} (threads: {}, SIMD: {})", Version(), places,
                 settings_.threads, hll::SimdTarget());
    NotifyReady();
    control_.run();
    NotifyStopping();
    return absl::OkStatus();
  }

 private:
  void CreateServices() {
    failover_.emplace(shared_state_->FailoverParts(live_settings_, clock_, keyspace_, catalogue_,
                                                   *persistence_, *replication_),
                      [this] { return OutgoingTls(); });
    failover_->guard().Recall();
    services_.emplace(shared_state_->With(live_settings_, clock_, keyspace_, catalogue_,
                                          *persistence_, *replication_, *failover_));
    services_->identity = {RandomId(), clock_.SteadyMillis()};
    services_->background_reads = &background_reads_.emplace(*services_);
    services_->peers = &peers_;
    services_->migration =
        &migration_.emplace(migration::Parts{live_settings_, keyspace_, catalogue_, *persistence_,
                                             *replication_, services_->cluster, peers_});
    services_->relay = &relay_.emplace(*services_);
    services_->shut_down = [this](ShutdownRequest request) {
      asio::post(control_, [this, request = std::move(request)] {
        shutdown_ ? shutdown_->Attempt(request) : early_shutdowns_.push_back(request);
      });
    };
    services_->abort_shutdown = [this](std::function<void(bool)> done) {
      asio::post(control_,
                 [this, done = std::move(done)] { done(shutdown_ && shutdown_->Abort()); });
    };
    live_settings_.Observe([this, usable_bytes = UsableMemoryBytes()](const config::Settings& now) {
      services_->clients.SetMemoryLimit(config::ClientMemoryLimit(now, usable_bytes));
    });
  }

  absl::Status TakeFirstRole() {
    cluster::Topology& topology = services_->cluster;
    const absl::StatusOr<std::optional<config::Address>> primary =
        topology.enabled() ? cluster::FirstPrimary(topology, settings_) : settings_.replicaof;
    if (!primary.ok()) return primary.status();
    if (*primary != settings_.replicaof) replication_->SetPrimary(*primary);
    topology.NoteOwnRole(*primary);
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    return membership().Load();  // So that the keys are loaded as a cluster's.
  }

  // Needs every shard lock.
  cluster::Membership membership() { return {keyspace_, services_->cluster}; }

  // A primary that was replaced while it was down must not take a single write.
  void AskSentinels() {
    for (std::size_t index = 0; index < settings_.cluster_sentinels.size(); ++index) {
      sentinels_.emplace_back(index, services_->cluster, live_settings_,
                              [this] { return OutgoingTls(); });
    }
    for (const cluster::SentinelWatcher& sentinel : sentinels_) sentinel.AwaitFirstRound();
  }

  absl::Status LoadTls(const config::Settings& settings) {
    absl::StatusOr<net::TlsContext> context = net::LoadTlsContext(settings);
    if (context.ok()) tls_.Replace(*context);
    return context.status();
  }

  absl::StatusOr<remote::Tls> OutgoingTls() const {
    const absl::StatusOr<net::TlsContext> context =
        net::LoadOutgoingTlsContext(*live_settings_.Get());
    if (!context.ok()) return context.status();
    return remote::Tls{*context};
  }

  // On a thread that then ends: the allocator lets other threads reuse what an ended thread
  // allocated, whereas the main thread would keep that memory to itself after the keys had gone.
  absl::Status Load() {
    const absl::Cleanup wake_main_thread = [this] { control_.stop(); };
    dispatch::Replayer replayer(*services_);
    FOOTFALL_RETURN_IF_ERROR(
        persistence_->Load(std::bind_front(&dispatch::Replayer::Run, &replayer), catalogue_,
                           [this] { return membership().Load(); }));
    dispatch::WarnOfForeignKeys(*services_);
    AskSentinels();
    failover_->Start();
    migration_->Start();
    relay_->Start();
    keyspace_.SetPolicyLease(relay_->watch().lease_end_ms());
    return absl::OkStatus();
  }

  absl::Status StartHttp(const net::Listeners& listeners) {
    if (listeners.empty()) return absl::OkStatus();
    auto gateway =
        http::Gateway::Start(listeners, tls_, std::bind_front(http::Serve, std::cref(*services_)));
    if (!gateway.ok()) return gateway.status();
    http_ = *std::move(gateway);
    for (const auto& listener : listeners) {
      spdlog::info("The dashboard is at {}://{}/", settings_.is_tls_only() ? "https" : "http",
                   listener->name());
    }
    return absl::OkStatus();
  }

  // Starts all that needs the data.
  void StartUpkeep() {
    live_settings_.set_applier(std::bind_front(&Server::Apply, this));
    shutdown_.emplace(control_, *services_, *network_);
    for (const ShutdownRequest& request : early_shutdowns_) services_->shut_down(request);
    WatchSignals();
    follower_.emplace(AsLocalServer(), [this] { return OutgoingTls(); });
    housekeeper_.emplace(*services_, *network_, [this] {
      ReturnFreeMemory();
      asio::post(control_, ReturnFreeMemory);
      network_->PostToEachLoop(ReturnFreeMemory);
    });
    services_->loading = false;
  }

  replication::LocalServer AsLocalServer() {
    return {.settings = live_settings_,
            .clock = clock_,
            .keyspace = keyspace_,
            .catalogue = catalogue_,
            .persistence = *persistence_,
            .replication = *replication_,
            .new_replayer = [this] { return std::make_unique<dispatch::Replayer>(*services_); },
            .slots_moved_by_staged = [this] { return membership().SlotsMovedByStaged(); },
            .on_data_replaced = [this] { return membership().Load(); },
            .after_full_sync = [this] { dispatch::WarnOfForeignKeys(*services_); }};
  }

  // For CONFIG SET, on its client's thread.
  absl::Status Apply(const config::Settings& settings, const config::Names& assigned) {
    if (assigned.contains("maxclients")) {
      const int room = MakeRoomForClients(settings);
      if (room < settings.maxclients) {
        return Error("the limit on open files (ulimit -n) leaves room for {} clients", room);
      }
    }
    const auto is_about_tls = [](std::string_view name) { return name.starts_with("tls-"); };
    const bool changes_tls = std::ranges::any_of(assigned, is_about_tls);
    if (changes_tls) FOOTFALL_RETURN_IF_ERROR(net::LoadOutgoingTlsContext(settings).status());
    if (changes_tls && settings.tls_port != 0) {
      FOOTFALL_RETURN_IF_ERROR(LoadTls(settings));
      spdlog::info("Reloaded the TLS certificate and settings");
    }
    SetLogLevel(settings.loglevel);
    return absl::OkStatus();
  }

  // Until this is first called a signal ends the process, which has nothing to save.
  void WatchSignals() {
    if (!signals_) signals_.emplace(control_, SIGINT, SIGTERM);
    signals_->async_wait([this](std::error_code, int) {
      shutdown_->OnSignal();
      WatchSignals();
    });
  }

  const config::Settings& settings_;  // As they were at the start.
  config::LiveSettings live_settings_;
  const SystemClock clock_;
  io::PosixFileSystem files_;
  keyspace::Keyspace keyspace_;
  series::Catalogue catalogue_{keyspace_, settings_.series, settings_.cluster_enabled};
  net::LiveTlsContext tls_;
  remote::Peers peers_{live_settings_, [this] { return OutgoingTls(); }};
  asio::io_context control_{1};

  std::unique_ptr<dispatch::SharedState> shared_state_;
  std::unique_ptr<io::DirectoryLock> directory_lock_;
  std::optional<asio::signal_set> signals_;
  std::optional<persistence::Persistence> persistence_;
  std::optional<replication::Replication> replication_;
  std::optional<failover::Coordinator> failover_;
  std::optional<migration::Coordinator> migration_;
  std::optional<dispatch::Services> services_;
  std::optional<dispatch::BackgroundReads> background_reads_;
  std::optional<relay::Relay> relay_;
  std::list<cluster::SentinelWatcher> sentinels_;
  std::optional<replication::Follower> follower_;
  std::unique_ptr<http::Gateway> http_;
  std::optional<Housekeeper> housekeeper_;
  std::optional<net::Network> network_;
  std::optional<Shutdown> shutdown_;
  std::vector<ShutdownRequest> early_shutdowns_;  // They wait for the load.
};

absl::Status FitToMachine(config::Settings& settings) {
  if (settings.threads == 0) settings.threads = UsableCpuCount();
  const int room = MakeRoomForClients(settings);
  if (room == 0) return Error("the limit on open files (ulimit -n) leaves no room for clients");
  if (room < settings.maxclients) {
    spdlog::warn("maxclients is lowered to {} by the limit on open files (ulimit -n)", room);
    settings.maxclients = room;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(config::Settings settings, const config::Invocation& invocation) {
  IgnoreFatalSignals();
  FOOTFALL_RETURN_IF_ERROR(StartLogging(settings));
  LogRefusedAllocations();
  for (const std::string& warning : invocation.warnings) spdlog::warn("{}", warning);
  FOOTFALL_RETURN_IF_ERROR(FitToMachine(settings));
  const std::filesystem::path& file = invocation.config_file;
  const auto joined_as = cluster::ReadJoinedAddress(settings);
  if (!joined_as.ok()) return joined_as.status();
  settings.cluster_enabled |= joined_as->has_value();
  return Server(settings).Run({file.empty() ? file : absolute(file), invocation.role_is_flag},
                              *joined_as);
}

}  // namespace footfall::server
