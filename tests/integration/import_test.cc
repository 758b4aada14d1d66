#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// A server that takes one connection for each list of replies, and gives those to its requests.
class ScriptedServer {
 public:
  ScriptedServer() : listener_(Checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    Checked(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
    Checked(getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size),
            "getsockname");
    Checked(listen(listener_.get(), 1), "listen");
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }

  void Play(const std::vector<Words>& connections) {
    playing_ = std::async(std::launch::async, [this, connections] {
      for (const Words& replies : connections) Serve(replies);
    });
  }

 private:
  void Serve(const Words& replies) {
    WaitFor(listener_, POLLIN);
    const Descriptor peer(
        Checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
    for (const std::string& reply : replies) {
      std::string request;
      for (std::string_view whole; !TakeReply(whole); whole = request) {
        char byte = 0;
        WaitFor(peer, POLLIN);
        if (read(peer.get(), &byte, 1) != 1) return;
        request += byte;
      }
      send(peer.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  Descriptor listener_;
  int port_;
  std::future<void> playing_;
};

class ImportTest : public testing::Test {
 protected:
  static constexpr char kUtcPolicy[] = "*2\r\n$9\r\ntime-zone\r\n$3\r\nUTC\r\n";

  ImportTest() { WriteFile(File("log"), "day,ip\n2024-03-01,10.0.0.1\n2024-03-02,10.0.0.2\n"); }

  std::string File(std::string_view name) const { return files_.path() / name; }

  // Pipes the log in, and returns what was printed. `settings` are of the environment.
  std::string Import(int port, const Words& flags, int status, const Words& settings = {}) {
    Words argv = {"env", "-u", "REDISCLI_AUTH"};
    argv.insert(argv.end(), settings.begin(), settings.end());
    argv.insert(argv.end(), {ProgramPath(), "import", "-p", std::to_string(port)});
    argv.insert(argv.end(), flags.begin(), flags.end());
    ChildProcess program(argv, File("log"));
    EXPECT_EQ(program.Wait(), status) << program.Output();
    return program.Output();
  }
  std::string Import(std::string_view flags, int status = 0) {
    return Import(server_.port(), Split(flags), status);
  }

  Reply Run(std::string_view command) { return server_.Connect().Run(command); }

  TempDirectory files_;
  FootfallProcess server_;
};

TEST_F(ImportTest, GivesWhatPfaddGivesInTheSeriesZoneHoweverOftenItRuns) {
  server_.Start({"--series", "uv* time-zone Asia/Shanghai"});
  std::string log;
  Words added[] = {{"PFADD", "first"}, {"PFADD", "second"}};
  for (int i = 0; i < 6000; ++i) {
    const int hour = i % 17;  // The first day is dense, and the second sparse.
    const std::string address = fmt::format("10.0.{}.{}", i / 256, i % 256);
    log += fmt::format("{} - - [01/Mar/2024:{:02}:59:59 +0000] \"GET /\" 200 5\n", address, hour);
    added[hour / 16].push_back(address);
  }
  WriteFile(File("log"), log);
  Client client = server_.Connect();
  client.Pipeline({added[0], added[1]});

  const std::int64_t count = client.Run("PFCOUNT second").integer();
  EXPECT_THAT(Import("--series uv --verify"),
              ContainsRegex(fmt::format("2024-03-02 +352 +{} +352 .*%  merged", count)));
  EXPECT_EQ(client.Run("PFCOUNT uv:20240301"), client.Run("PFCOUNT first"));
  EXPECT_EQ(client.Run("PFCOUNT uv:20240302"), Integer(count));

  const std::vector<Words> read_days = {{"GET", "uv:20240301"}, {"GET", "uv:20240302"}};
  const std::vector<Reply> before = client.Pipeline(read_days);
  Import("--series uv " + File("log"));
  client.Pipeline({{"PFCOUNT", "uv:20240301"}, {"PFCOUNT", "uv:20240302"}});
  EXPECT_EQ(client.Pipeline(read_days), before);
  EXPECT_THAT(Import("--series uv --time-zone UTC", 1), HasSubstr("are in Asia/Shanghai"));
}

TEST_F(ImportTest, ADryRunNeedsNoServer) {
  WriteFile(File("log"), "ts,ip\n2024-03-01T16:00Z,a\n2024-03-02T15:00Z,a\n2024-03-02T16:00Z,b\n");
  EXPECT_THAT(Import("--dry-run --time-zone Asia/Shanghai"),
              HasSubstr("day               lines     visitors\n"
                        "2024-03-02            2            1\n"
                        "2024-03-03            1            1\n"
                        "all                   3            2\n"));
  EXPECT_THAT(Import("--series uv", 1), HasSubstr("cannot connect: Connection refused"));
}

TEST_F(ImportTest, RefusesTimesThatFallOnEndlessDays) {
  std::string rows = "ts,ip\n";
  for (std::int64_t day = 0; day <= 10'000; ++day)
    rows += fmt::format("{},a\n", 1'000'000'000 + day * 86'400);
  WriteFile(File("log"), rows);
  EXPECT_THAT(Import("--dry-run", 1), HasSubstr("over 10000 days"));
}

TEST_F(ImportTest, RefusesBadFlags) {
  EXPECT_THAT(Import("", 1), HasSubstr("give --series"));
  EXPECT_THAT(Import("--series uv -h ''", 1), HasSubstr("-h is empty"));
  EXPECT_THAT(Import("--series uv --cacert ca.crt", 1), HasSubstr("need --tls"));
  EXPECT_THAT(Import("--series uv --tls --key k", 1), HasSubstr("needs --cert"));
  EXPECT_THAT(Import("--dry-run --max-unreadable 101", 1), HasSubstr("not a percentage"));
  EXPECT_THAT(Import("--help"), HasSubstr("Each line counts once"));
}

TEST_F(ImportTest, SendsNothingUnlessEveryFileIsSound) {
  server_.Start();
  std::string rows = "day,ip\nnever,a\nnever,a\nnever,a\nnever,a\n";
  for (int i = 0; i < 393; ++i) rows += "2024-03-03,a\n";
  WriteFile(File("bad"), rows);
  WriteFile(File("ambiguous"), "day,ip\n03/04/2024,a\n");

  EXPECT_THAT(Import("--series uv - " + File("bad"), 1),
              HasSubstr("4 of 399 lines are unreadable"));
  EXPECT_THAT(Import("--series uv - " + File("ambiguous"), 1), HasSubstr("--date-format"));
  EXPECT_THAT(Import("--series uv - " + File("absent"), 1), HasSubstr("No such file"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));

  WriteFile(File("bad"), rows + "2024-03-03,a\n");
  EXPECT_THAT(Import("--series uv - " + File("bad")), HasSubstr("bad:2: \"never\""));
  EXPECT_EQ(Run("DBSIZE"), Integer(3));
}

TEST_F(ImportTest, NamesTheRefusedDaysAndMergesTheRest) {
  server_.Start({"--series", "brief* keep-days 1"});
  WriteFile(File("log"), "day,ip\n2024-03-01,a\n2024-03-02,a\n9000-01-01,a\n");
  Run("SET uv:20240301 text");
  const std::string output = Import("--series uv", 2);
  EXPECT_THAT(output, ContainsRegex("2024-03-01 +1 +1  refused: WRONGTYPE"));
  EXPECT_THAT(output, ContainsRegex("9000-01-01 +1 +1  refused: FUTURE"));
  EXPECT_THAT(output, HasSubstr("2 of 3 days were refused"));
  EXPECT_EQ(Run("PFCOUNT uv:20240302"), Integer(1));
  EXPECT_THAT(Import("--series brief", 2), ContainsRegex("2024-03-02 +1 +1  refused: LATE"));
}

TEST_F(ImportTest, LogsInAndSelectsTheDatabase) {
  server_.Start({"--requirepass", "sesame"});
  Client client = server_.Connect();
  client.Run("AUTH sesame");
  ASSERT_EQ(client.Run("ACL SETUSER ann on >p@ss ~uv:* +uv.info +uv.imported +uv.import +select"),
            Ok());

  EXPECT_THAT(Import("--series uv", 1), HasSubstr("NOAUTH"));
  EXPECT_THAT(Import("--series uv -a wrong", 1), HasSubstr("cannot log in: WRONGPASS"));
  Import(server_.port(), Split("--series uv -n 1"), 0, {"REDISCLI_AUTH=sesame"});
  Import(server_.port(), Split("--series uv -n 2 --user ann -a p@ss"), 0, {"REDISCLI_AUTH=sesame"});
  Import("--series uv -u redis://ann:p%40ss@127.0.0.1/3");
  for (const char* database : {"1", "2", "3"}) {
    client.Call({"SELECT", database});
    EXPECT_EQ(client.Run("DBSIZE"), Integer(2)) << database;
  }
}

TEST_F(ImportTest, ChecksTheServersCertificate) {
  const std::string certificate = File("crt");
  ChildProcess openssl({"openssl", "req", "-x509", "-noenc", "-newkey", "ed25519", "-subj",
                        "/CN=uv.example", "-keyout", File("key"), "-out", certificate});
  ASSERT_EQ(openssl.Wait(), 0) << openssl.Output();
  const ReservedPort port;
  server_.Start({"--bind", "127.0.0.1", "--tls-port", std::to_string(port.number()),
                 "--tls-cert-file", certificate, "--tls-key-file", File("key"),
                 "--tls-ca-cert-file", certificate});
  const auto over_tls = [&](const std::string& flags, int status) {
    return Import(port.number(),
                  Split(fmt::format("--series uv --tls --cert {} --key {} {}", certificate,
                                    File("key"), flags)),
                  status);
  };
  EXPECT_THAT(over_tls("--sni uv.example", 1), HasSubstr("self-signed"));
  EXPECT_THAT(over_tls("--cacert " + certificate, 1),
              ContainsRegex("not trusted for 127.0.0.1 .*; see --cacert and --sni"));
  EXPECT_THAT(over_tls("--cacert " + File("absent"), 1),
              ContainsRegex("cannot use --cacert .*: No such file"));
  over_tls("--sni uv.example --cacert " + certificate, 0);
  EXPECT_EQ(Run("DBSIZE"), Integer(2));
}

TEST_F(ImportTest, FollowsMovedAndLogsInAgain) {
  server_.Start({"--requirepass", "sesame"});
  ScriptedServer old_owner;
  old_owner.Play({{"+OK\r\n", kUtcPolicy},
                  {"+OK\r\n", fmt::format("-MOVED 7 127.0.0.1:{}\r\n", server_.port())}});
  Import(old_owner.port(), Split("--series uv -a sesame"), 0);
  EXPECT_EQ(server_.Connect().Pipeline({{"AUTH", "sesame"}, {"DBSIZE"}}).back(), Integer(2));
}

TEST_F(ImportTest, GivesUpOnEndlessRedirection) {
  ScriptedServer server;
  server.Play(std::vector<Words>(6, {fmt::format("-MOVED 7 :{}\r\n", server.port())}));
  EXPECT_THAT(Import(server.port(), Split("--series uv"), 1), HasSubstr("still MOVED"));
}

TEST_F(ImportTest, SaysHowFarItGotWhenTheConnectionBreaks) {
  WriteFile(File("log"), "day,ip\n2024-03-01,a\n2024-03-02,a\n2024-03-03,a\n");
  ScriptedServer server;
  server.Play({{kUtcPolicy}, {"+OK\r\n", ""}});
  EXPECT_THAT(Import(server.port(), Split("--series uv --no-views --no-dimensions"), 1),
              ContainsRegex("merged\n.*no answer\n.*not sent\n.*safe to run the import again"));
}

TEST_F(ImportTest, SaysThatRedisCannotTakeAnImport) {
  RedisProcess redis;
  redis.Start();
  EXPECT_THAT(Import(redis.port(), Split("--series uv"), 1), HasSubstr("needs a Footfall server"));
}

}  // namespace
}  // namespace footfall::test
