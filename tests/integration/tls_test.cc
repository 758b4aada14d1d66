#include <algorithm>
#include <filesystem>
#include <random>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Words Concatenated(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The server's certificate and "client" are signed by "ca". "other" signs itself.
class TlsTest : public testing::Test {
 protected:
  TlsTest() {
    MakeCertificate("ca");
    for (const char* name : {"server", "client"}) {
      MakeCertificate(name, {"-CA", File("ca.crt"), "-CAkey", File("ca.key")});
    }
    MakeCertificate("other");
  }

  std::string File(std::string_view name) const { return files_.path() / name; }
  std::string tls_port() const { return std::to_string(tls_port_.number()); }

  static void OpenSsl(const Words& arguments) {
    ChildProcess openssl(Concatenated({"openssl"}, arguments));
    ASSERT_EQ(openssl.Wait(), 0) << openssl.Output();
  }

  void MakeCertificate(const std::string& name, const Words& signer = {}) {
    OpenSsl(Concatenated({"req", "-x509", "-noenc", "-newkey", "ed25519", "-subj", "/CN=" + name,
                          "-keyout", File(name + ".key"), "-out", File(name + ".crt")},
                         signer));
  }

  Words TlsFlags(const Words& more) const {
    return Concatenated(
        {"--bind", "127.0.0.1", "--tls-port", tls_port(), "--tls-cert-file", File("server.crt"),
         "--tls-key-file", File("server.key"), "--tls-ca-cert-file", File("ca.crt")},
        more);
  }

  void Start(const Words& more = {}) { server_.Start(TlsFlags(more)); }

  void ExpectRefused(const Words& more, const std::string& cause) {
    const std::string output = server_.FailToStart(TlsFlags(more));
    EXPECT_EQ(std::ranges::count(output, '\n'), 1) << output;
    EXPECT_THAT(output, HasSubstr(cause));
    EXPECT_THAT(output, Not(HasSubstr("sesame")));
  }

  // What redis-cli prints. An empty `identity` presents no certificate.
  std::string Cli(const Words& arguments, const std::string& identity = "client",
                  std::string_view input = "") {
    Words argv = {"redis-cli", "-p", tls_port(), "--tls", "--cacert", File(trusted_ + ".crt")};
    if (!identity.empty()) {
      argv =
          Concatenated(argv, {"--cert", File(identity + ".crt"), "--key", File(identity + ".key")});
    }
    WriteFile(File("input"), input);
    ChildProcess cli(Concatenated(argv, arguments), File("input"));
    cli.Wait();
    return cli.Output();
  }

  bool Serves(const std::string& identity) { return Cli({"PING"}, identity) == "PONG\n"; }

  // What OpenSSL's own client prints about a session in which it sends QUIT.
  std::string Negotiate(const Words& options) {
    WriteFile(File("input"), "quit\r\n");
    ChildProcess client(
        Concatenated({"openssl", "s_client", "-connect", "127.0.0.1:" + tls_port(), "-ign_eof",
                      "-cert", File("client.crt"), "-key", File("client.key")},
                     options),
        File("input"));
    client.Wait();
    return client.Output();
  }

  void StartWithHttp(const Words& more = {}) {
    Start(Concatenated({"--http-port", std::to_string(http_port_.number())}, more));
  }

  // The response, among what else OpenSSL's client prints. An empty `identity` is no certificate.
  std::string GetOverTls(const std::string& path, const std::string& identity = "client",
                         Words options = {}) {
    WriteFile(File("input"), "GET " + path + " HTTP/1.1\r\nHost: uv.example\r\n\r\n");
    if (!identity.empty()) {
      options.insert(options.end(),
                     {"-cert", File(identity + ".crt"), "-key", File(identity + ".key")});
    }
    ChildProcess client(Concatenated({"openssl", "s_client", "-connect",
                                      "127.0.0.1:" + std::to_string(http_port_.number()), "-quiet",
                                      "-verify_return_error", "-CAfile", File(trusted_ + ".crt")},
                                     options),
                        File("input"));
    client.Wait();
    return client.Output();
  }

  bool ServesMetrics(const std::string& identity, const Words& options = {}) {
    return GetOverTls("/metrics", identity, options).find("footfall_clients") != std::string::npos;
  }

  std::string GetInPlain(const std::string& path) const {
    Client client = Client::OverTcp("127.0.0.1", http_port_.number());
    client.Send("GET " + path + " HTTP/1.0\r\n\r\n");
    return client.ReadUntilClosed();
  }

  Client ConnectInPlain() const { return Client::OverTcp("127.0.0.1", tls_port_.number()); }

  TempDirectory files_;
  ReservedPort tls_port_;
  ReservedPort http_port_;
  FootfallProcess server_;
  std::string trusted_ = "ca";
};

TEST_F(TlsTest, BothPortsServeTheSameData) {
  Start();
  EXPECT_EQ(Cli({"PFADD", "uv", "ann", "bob"}), "1\n");
  EXPECT_EQ(server_.Connect().Run("PFCOUNT uv"), Integer(2));
}

TEST_F(TlsTest, ThePlainPortCanBeOff) {
  Start({"--port", "0"});
  EXPECT_TRUE(Serves("client"));
  EXPECT_ANY_THROW(server_.Connect());
}

TEST_F(TlsTest, ALargePipelineIsAnsweredInFull) {
  Start();
  std::string requests;
  for (int i = 0; i < 50000; ++i) requests += Encode({"INCR", "visits"});
  EXPECT_THAT(Cli({"--pipe"}, "client", requests), HasSubstr("errors: 0, replies: 50000"));
  EXPECT_EQ(Cli({"GET", "visits"}), "50000\n");
}

TEST_F(TlsTest, AValueLargerThanTheSocketsBuffersArrivesWhole) {
  Start();
  std::string value;
  value.resize(12'000'001);
  std::ranges::generate(value, [random = std::minstd_rand(1)]() mutable {
    return static_cast<char>('a' + random() % 26);
  });
  EXPECT_EQ(Cli({"-x", "SET", "large"}, "client", value), "OK\n");
  EXPECT_TRUE(Cli({"GET", "large"}) == value + "\n");
}

TEST_F(TlsTest, ClientsCertificatesAreRequiredOptionalOrIgnored) {
  Start();
  const auto served = [this] { return std::tuple(Serves("client"), Serves(""), Serves("other")); };
  EXPECT_EQ(served(), std::tuple(true, false, false));
  EXPECT_EQ(server_.Connect().Run("CONFIG SET tls-auth-clients optional"), Ok());
  EXPECT_EQ(served(), std::tuple(true, true, false));
  EXPECT_EQ(server_.Connect().Run("CONFIG SET tls-auth-clients no"), Ok());
  EXPECT_EQ(served(), std::tuple(true, true, true));
}

TEST_F(TlsTest, AuthoritiesMayBeInADirectory) {
  OpenSsl({"rehash", files_.path()});
  Start({"--tls-ca-cert-file", "", "--tls-ca-cert-dir", files_.path()});
  EXPECT_TRUE(Serves("client"));
  EXPECT_FALSE(Serves(""));
}

TEST_F(TlsTest, PlainTextOnTheTlsPortRunsNothing) {
  Start({"--loglevel", "verbose"});
  Client client = ConnectInPlain();
  client.Send(Encode({"SET", "key", "value"}));
  EXPECT_THAT(client.ReadUntilClosed(), Not(HasSubstr("OK")));
  server_.AwaitOutput("TLS handshake");
  EXPECT_EQ(Cli({"DBSIZE"}), "0\n");
}

TEST_F(TlsTest, AStalledHandshakeHoldsNobodyUp) {
  Start({"--threads", "1"});
  Client stalled = ConnectInPlain();
  stalled.Send("\x16\x03\x01");
  EXPECT_TRUE(Serves("client"));
}

TEST_F(TlsTest, AStalledHandshakeTimesOutAndGivesUpItsPlace) {
  Start({"--timeout", "1", "--maxclients", "1"});
  EXPECT_EQ(ConnectInPlain().ReadUntilClosed(), "");
  WaitUntil("a client is served", [this] { return Serves("client"); });
}

TEST_F(TlsTest, VersionsAndCiphersFollowTheSettings) {
  Start();
  EXPECT_THAT(Negotiate({"-tls1_2"}), HasSubstr("+OK"));
  EXPECT_THAT(Negotiate({"-tls1_3"}), HasSubstr("+OK"));
  Client admin = server_.Connect();
  EXPECT_EQ(admin.Run("CONFIG SET tls-protocols TLSv1.3 tls-ciphersuites TLS_AES_128_GCM_SHA256"),
            Ok());
  EXPECT_THAT(Negotiate({"-tls1_2"}), Not(HasSubstr("+OK")));
  EXPECT_THAT(Negotiate({}), HasSubstr("Cipher is TLS_AES_128_GCM_SHA256"));
  EXPECT_EQ(admin.Run("CONFIG SET tls-protocols TLSv1.2 tls-prefer-server-ciphers yes tls-ciphers "
                      "ECDHE-ECDSA-CHACHA20-POLY1305:ECDHE-ECDSA-AES256-GCM-SHA384"),
            Ok());
  EXPECT_THAT(Negotiate({}), HasSubstr("Cipher is ECDHE-ECDSA-CHACHA20-POLY1305"));
}

TEST_F(TlsTest, ASessionWithAClientsCertificateResumes) {
  Start();
  Negotiate({"-sess_out", File("session")});
  EXPECT_THAT(Negotiate({"-sess_in", File("session")}),
              testing::AllOf(HasSubstr("Reused,"), HasSubstr("+OK")));
}

TEST_F(TlsTest, SettingAPathAgainReloadsARenewedCertificate) {
  Start();
  MakeCertificate("server", {"-CA", File("other.crt"), "-CAkey", File("other.key")});
  EXPECT_EQ(Cli({}, "client", "CONFIG SET tls-cert-file " + File("server.crt") + "\nPING\n"),
            "OK\nPONG\n");
  EXPECT_FALSE(Serves("client"));
  trusted_ = "other";
  EXPECT_TRUE(Serves("client"));
}

TEST_F(TlsTest, AFailedReloadChangesNothing) {
  Start({"--enable-protected-configs", "yes"});
  Client admin = server_.Connect();
  EXPECT_THAT(
      admin.Call({"CONFIG", "SET", "timeout", "99", "tls-cert-file", File("other.crt")}).text,
      HasSubstr("is not the key of"));
  EXPECT_EQ(admin.Run("CONFIG GET timeout").strings(), (Words{"timeout", "0"}));
  EXPECT_TRUE(Serves("client"));
}

TEST_F(TlsTest, WithNoPlainPortOnlyTheHealthCheckIsServedInPlainHttp) {
  StartWithHttp({"--port", "0"});
  for (const char* path : {"/", "/metrics", "/api/series", "/api/server"}) {
    EXPECT_THAT(GetInPlain(path), AllOf(HasSubstr(" 403 "), HasSubstr("Use https://"))) << path;
  }
  EXPECT_THAT(GetInPlain("/healthz"), testing::EndsWith("\r\nok\n"));
  EXPECT_TRUE(ServesMetrics("client"));

  Cli({"CONFIG", "SET", "requirepass", "sesame"});
  EXPECT_THAT(GetInPlain("/"), Not(HasSubstr("WWW-Authenticate")));
  EXPECT_THAT(GetOverTls("/"), HasSubstr("WWW-Authenticate"));
}

TEST_F(TlsTest, TheHttpPortFollowsEveryTlsSetting) {
  StartWithHttp();
  EXPECT_THAT(GetInPlain("/metrics"), HasSubstr("footfall_clients"));
  const auto served = [this] {
    return std::tuple(ServesMetrics("client"), ServesMetrics(""), ServesMetrics("other"));
  };
  EXPECT_EQ(served(), std::tuple(true, false, false));
  EXPECT_TRUE(ServesMetrics("client", {"-tls1_2"}));
  Client admin = server_.Connect();
  EXPECT_EQ(admin.Run("CONFIG SET tls-auth-clients optional tls-protocols TLSv1.3"), Ok());
  EXPECT_EQ(served(), std::tuple(true, true, false));
  EXPECT_FALSE(ServesMetrics("client", {"-tls1_2"}));

  MakeCertificate("server", {"-CA", File("other.crt"), "-CAkey", File("other.key")});
  EXPECT_EQ(admin.Call({"CONFIG", "SET", "tls-cert-file", File("server.crt")}), Ok());
  EXPECT_FALSE(ServesMetrics("client"));
  trusted_ = "other";
  EXPECT_TRUE(ServesMetrics("client"));
}

TEST_F(TlsTest, AClusterGivesEachClientThePortsOfItsOwnProtocol) {
  FootfallProcess other;
  const ReservedPort other_tls_port;
  const std::string other_tls = "127.0.0.1:" + std::to_string(other_tls_port.number());
  const Words map = {"--cluster-enabled", "yes",
                     "--tls-replication", "yes",
                     "--cluster-group",   "a 0-8191 127.0.0.1:" + tls_port(),
                     "--cluster-group",   "b 8192-16383 " + other_tls};
  other.Start(TlsFlags(Concatenated(map, {"--tls-port", std::to_string(other_tls_port.number())})));
  Start(map);

  const std::string other_plain = "127.0.0.1:" + std::to_string(other.port());
  WaitUntil("it has heard of the other's ports",
            [&] { return server_.Connect().Run("GET docs") == Err("MOVED 13556 " + other_plain); });
  EXPECT_THAT(server_.Connect().Run("CLUSTER NODES").text, HasSubstr(other_plain + "@0"));
  EXPECT_THAT(Cli({"GET", "docs"}), HasSubstr("MOVED 13556 " + other_tls));
  EXPECT_THAT(Cli({"CLUSTER", "NODES"}), HasSubstr(other_tls + "@0"));
  EXPECT_THAT(Cli({"-c", "INCR", "docs"}), testing::EndsWith("1\n"));
}

TEST_F(TlsTest, AnEncryptedKeyNeedsItsPassword) {
  OpenSsl({"pkey", "-in", File("server.key"), "-aes128", "-passout", "pass:sesame", "-out",
           File("locked.key")});
  const Words locked = {"--tls-key-file", File("locked.key")};
  ExpectRefused(locked, "tls-key-file-pass is not set");
  ExpectRefused(Concatenated(locked, {"--tls-key-file-pass", "sesame2"}),
                "tls-key-file-pass is wrong");
  Start(Concatenated(locked, {"--tls-key-file-pass", "sesame"}));
  EXPECT_TRUE(Serves("client"));
}

TEST_F(TlsTest, AWrongSettingIsOneLineAtTheStart) {
  ExpectRefused({"--tls-cert-file", ""}, "needs tls-cert-file");
  ExpectRefused({"--tls-cert-file", File("none")}, "none: No such file");
  ExpectRefused({"--tls-cert-file", File("server.key")}, "expected a certificate");
  ExpectRefused({"--tls-key-file", File("server.crt")}, "expected a private key");
  ExpectRefused({"--tls-key-file", File("other.key")}, "is not the key of");
  ExpectRefused({"--tls-ca-cert-file", ""}, "set tls-auth-clients to no");
  ExpectRefused({"--tls-ca-cert-file", File("ca.key")}, "expected certificates");
  ExpectRefused({"--tls-ca-cert-dir", File("none")}, "none: No such file");
  ExpectRefused({"--tls-ciphers", "ROT13"}, "tls-ciphers ROT13");
  ExpectRefused({"--tls-ciphersuites", "ROT13"}, "tls-ciphersuites ROT13");
  ExpectRefused({"--port", tls_port()}, "port and tls-port");
}

}  // namespace
}  // namespace footfall::test
