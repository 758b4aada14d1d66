#include "unit/commands/fixture.h"

#include <thread>
#include <utility>

#include "config/table.h"

namespace footfall::test {
namespace {

config::Settings ForTests(config::Settings settings, const std::filesystem::path& directory) {
  settings.threads = 1;
  settings.dir = directory;
  settings.save.clear();
  return settings;
}

}  // namespace

TestClient::TestClient(commands::Dispatcher& dispatcher, clients::Peer peer)
    : dispatcher_(dispatcher), session_(std::move(peer), [this](clients::Task task) {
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

std::vector<Reply> TestClient::Send(const Words& words) {
  dispatcher_.BeginBatch();
  dispatcher_.Execute(session_, std::vector<std::string_view>(words.begin(), words.end()));
  session_.active_ms = dispatcher_.now_ns() / 1'000'000;
  return Receive();
}

std::vector<Reply> TestClient::Receive() {
  for (RunPostedTasks(); session_.state == clients::Session::State::kWaiting; RunPostedTasks()) {
    std::this_thread::yield();
  }
  clients::Publish(session_);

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
  const std::deque<clients::Task> tasks = std::exchange(posted_, {});
  lock.unlock();
  for (const clients::Task& task : tasks) task(session_);
}

CommandTest::CommandTest(config::Settings settings)
    : settings_(ForTests(std::move(settings), directory_.path())),
      shared_state_(commands::SharedState::Create(*settings_.Get(), files_).value()) {
  Connect();
}

TestClient& CommandTest::Connect(bool is_local) {
  const std::int64_t id = ++last_client_id_;
  return clients_.emplace_back(dispatcher_,
                               clients::Peer{.id = id,
                                             .address = fmt::format("127.0.0.1:{}", 50000 + id),
                                             .local_address = "127.0.0.1:6379",
                                             .is_local = is_local});
}

void CommandTest::Disconnect(const TestClient& leaving) {
  clients_.remove_if([&](const TestClient& each) { return &each == &leaving; });
}

void CommandTest::Configure(std::string_view name, std::string_view value) {
  const auto change = [&](config::Settings& settings) {
    return config::FindSetting(name)->Parse(value, settings);
  };
  EXPECT_EQ(settings_.Update(change), absl::OkStatus());
}

void CommandTest::AddVisitors(const std::string& key, const std::string& prefix, int count) {
  Words words = {"PFADD", key};
  for (int i = 0; i < count; ++i) words.push_back(prefix + std::to_string(i));
  EXPECT_EQ(RunWords(words).type, ':');
}

}  // namespace footfall::test
