#include "support/test_server.h"

#include <thread>
#include <utility>

#include <gtest/gtest.h>

#include "server/cluster/membership.h"
#include "server/commands/families.h"
#include "server/config/data_options.h"
#include "server/config/table.h"
#include "server/dispatch/replayer.h"

namespace footfall::test {
namespace {

config::Settings WithOneThread(config::Settings settings) {
  settings.threads = 1;
  return settings;
}

}  // namespace

TestClient::TestClient(dispatch::Dispatcher& dispatcher, const Clock& clock, sessions::Peer peer)
    : dispatcher_(dispatcher),
      clock_(clock),
      session_(std::move(peer), [this](sessions::Task task) {
        const std::lock_guard lock(mutex_);
        posted_.push_back(std::move(task));
      }) {
  dispatcher_.Open(session_);
}

Reply TestClient::RunWords(const Words& words) {
  const std::vector<Reply> replies = Send(words);
  EXPECT_EQ(replies.size(), 1) << "replies to " << words[0];
  return replies.empty() ? Err("no reply") : replies.back();
}

std::vector<Reply> TestClient::SendBatch(const std::vector<Words>& commands) {
  for (const Words& words : commands) Execute(words);
  return Receive();
}

void TestClient::Execute(const Words& words) {
  dispatcher_.BeginBatch();
  dispatcher_.Execute(session_, std::vector<std::string_view>(words.begin(), words.end()));
  session_.active_ms = clock_.SteadyMillis();
}

std::vector<Reply> TestClient::Receive() {
  if (!session_.unconfirmed.empty()) dispatcher_.ConfirmWrites(session_, [] {});
  const auto waiting = [&] {
    return session_.state == sessions::Session::State::kWaiting || !session_.unconfirmed.empty();
  };
  for (RunPostedTasks(); waiting(); RunPostedTasks()) std::this_thread::yield();
  sessions::Publish(session_);

  resp::Buffer& output = session_.reply.buffer();
  std::string_view bytes = output.view();
  std::vector<Reply> replies;
  while (std::optional<Reply> reply = TakeReply(bytes)) replies.push_back(*std::move(reply));
  EXPECT_EQ(bytes, "") << "an incomplete reply";
  output.Consume(output.size());
  return replies;
}

void TestClient::RunPostedTasks() {
  std::unique_lock lock(mutex_);
  const std::deque<sessions::Task> tasks = std::exchange(posted_, {});
  lock.unlock();
  for (const sessions::Task& task : tasks) task(session_);
}

TestServer::TestServer(config::Settings settings, io::FileSystem& files, const Clock& clock,
                       std::function<void()> serve_others)
    : settings_(WithOneThread(std::move(settings))),
      shared_state_(
          dispatch::SharedState::Create(commands::AllFamilies(), *settings_.Get(), files).value()),
      persistence_(keyspace_, shared_state_->script_store(), files, clock,
                   config::CurrentPersistenceOptions(settings_)),
      replication_(keyspace_, persistence_, clock, settings_),
      failover_(shared_state_->FailoverParts(settings_, clock, keyspace_, catalogue_, persistence_,
                                             replication_),
                [] { return remote::Tls(); }),
      services_(shared_state_->With(settings_, clock, keyspace_, catalogue_, persistence_,
                                    replication_, failover_)),
      dispatcher_(services_, 0, std::move(serve_others)) {
  config::KeepRulesCurrent(keyspace_, settings_);
  EXPECT_EQ(cluster::Membership(keyspace_, services_.cluster).Load(), absl::OkStatus());
}

absl::Status TestServer::Load() {
  dispatch::Replayer replayer(services_);
  return persistence_.Load(
      std::bind_front(&dispatch::Replayer::Run, &replayer), catalogue_,
      [this] { return cluster::Membership(keyspace_, services_.cluster).Load(); });
}

TestClient& TestServer::Connect(bool is_local) {
  const std::int64_t id = ++last_client_id_;
  return clients_.emplace_back(dispatcher_, services_.clock,
                               sessions::Peer{.id = id,
                                              .address = fmt::format("127.0.0.1:{}", 50000 + id),
                                              .local_address = "127.0.0.1:6379",
                                              .is_local = is_local,
                                              .connected_ms = services_.clock.SteadyMillis()});
}

void TestServer::Disconnect(const TestClient& leaving) {
  clients_.remove_if([&](const TestClient& each) { return &each == &leaving; });
}

void TestServer::Configure(std::string_view name, std::string_view value) {
  const auto change = [&](config::Settings& settings) {
    return config::FindSetting(name)->Parse(value, settings);
  };
  EXPECT_EQ(settings_.Update(change), absl::OkStatus());
}

void TestServer::ExpireKeys() {
  changes::Journal journal(persistence_.changes());
  while (keyspace_.ExpireSome(services_.clock.NowMillis(), journal)) {
  }
}

}  // namespace footfall::test
