#include <map>
#include <set>
#include <sstream>

#include "server/dispatch/command_table.h"
#include "support/command_fixture.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

// The first client stays the default user, and administers.
class AclTest : public CommandTest {
 protected:
  using CommandTest::CommandTest;

  // A new client of the user `name`, who gets these rules and no others.
  TestClient& LogIn(const std::string& name, const std::string& rules) {
    EXPECT_EQ(Run("ACL SETUSER " + name + " reset on >pw " + rules), Ok());
    TestClient& client = Connect();
    EXPECT_EQ(client.Run("AUTH " + name + " pw"), Ok());
    return client;
  }

  // "count reason context object username" for each entry, newest first.
  Words Denials() {
    Words lines;
    for (const Reply& entry : Run("ACL LOG").elements) {
      const auto field = [&](int index) { return entry.elements.at(2 * index + 1).text; };
      lines.push_back(
          fmt::format("{} {} {} {} {}", field(0), field(1), field(2), field(3), field(4)));
    }
    return lines;
  }

  static Reply MayNotRun(std::string_view command) {
    return Err(fmt::format("NOPERM User ann has no permissions to run the '{}' command", command));
  }

  static Reply MayNotAccess(std::string_view key) {
    return Err(fmt::format("NOPERM No permissions to access a key: \"{}\"", key));
  }

  static bool IsDisconnected(TestClient& client) {
    client.Receive();
    return client.closed();
  }
};

TEST_F(AclTest, ACounterOfVisitorsCannotForgeASketch) {
  TestClient& ann = LogIn("ann", "+@hyperloglog ~uv:*");
  EXPECT_EQ(ann.Run("PFADD uv:mon a b"), Integer(1));
  EXPECT_EQ(ann.Run("PFMERGE uv:week uv:mon"), Ok());
  EXPECT_EQ(ann.Run("SET uv:week HYLL"), MayNotRun("set"));
  EXPECT_EQ(ann.Run("SETRANGE uv:week 8 x"), MayNotRun("setrange"));
  EXPECT_EQ(ann.Run("RESTORE uv:week 0 x REPLACE"), MayNotRun("restore"));
  EXPECT_EQ(ann.Run("PFADD other a"), MayNotAccess("other"));
  EXPECT_EQ(ann.Run("PFMERGE uv:week other"), MayNotAccess("other"));
  EXPECT_EQ(ann.Run("PFCOUNT uv:week"), Integer(2));
}

// The users of docs/security.md. tests/clients runs real clients as them.
class ManualsUsersTest : public AclTest {
 protected:
  ManualsUsersTest() {
    EXPECT_EQ(Run("UV.POLICY SET uv* count-views yes"), Ok());
    std::istringstream manual(ReadFile(SourcePath("docs/security.md")));
    for (std::string line; std::getline(manual, line);) {
      if (!line.starts_with("user ")) continue;
      EXPECT_EQ(Run("ACL SET" + line), Ok());
    }
  }

  TestClient& ConnectWith(const std::string& login) {
    TestClient& client = Connect();
    EXPECT_EQ(client.Run("AUTH " + login), Ok());
    return client;
  }
};

TEST_F(ManualsUsersTest, TheWriterCountsAndTheReaderReads) {
  EXPECT_EQ(Connect().Run("PING"), Err("NOAUTH Authentication required."));
  TestClient& writer = ConnectWith("writer WRITER-PASSWORD");
  EXPECT_EQ(writer.Run("PFADD uv:mon ann"), Integer(1));
  EXPECT_EQ(writer.Run("UV.ADD uv:{home} 2020-01-01 ann ann"), Ok());
  EXPECT_EQ(writer.Run("UV.ADD app 2020-01-01 ann"), MayNotAccess("app:20200101"));

  TestClient& reader = ConnectWith("reader READER-PASSWORD");
  EXPECT_EQ(reader.Run("PFCOUNT uv:mon"), Integer(1));
  EXPECT_EQ(reader.Run("UV.TREND uv:{home} 2020-01-01 DAY"),
            Array({Array({Bulk("2020-01-01"), Integer(1), Integer(2), Bulk("ok")})}));
  EXPECT_EQ(reader.Run("UV.COUNT app 2020-01-01"), MayNotAccess("app:20200101"));
}

// This goes through the table, so that it covers each new command that a category lets in.
TEST_F(ManualsUsersTest, OnlyTheWriterChangesAnythingAndOnlyByAddingVisitors) {
  const auto writer = services().users.Find("writer");
  const auto reader = services().users.Find("reader");
  for (const dispatch::Command& command : services().table.all()) {
    const bool is_for_operators = command.Is(dispatch::kAdmin) && command.name != "role";
    const bool counts = (command.acl & acl::kHyperLogLog) != 0 && !is_for_operators;
    const bool changes = command.Is(dispatch::kWrite | dispatch::kPublishes);
    if (!counts && !changes && !is_for_operators) continue;
    EXPECT_EQ(writer->MayRun(command.id, ""), counts) << command.name;
    EXPECT_EQ(reader->MayRun(command.id, ""), counts && !changes) << command.name;
  }
}

TEST_F(ManualsUsersTest, NeitherCanRemoveForgeOrListDataOrAnnounceAFailover) {
  for (const char* login : {"writer WRITER-PASSWORD", "reader READER-PASSWORD"}) {
    TestClient& client = ConnectWith(login);
    for (const char* line :
         {"UV.POLICY SET uv* keep-days 1", "UV.POLICY DEL uv*", "UV.POLICY APPLY uv*",
          "UV.DEL uv:a all", "UV.RENAME uv:a uv:b", "UV.MERGE uv:a * x", "EXPIRE uv:a 0",
          "SET uv:a x", "PFDEBUG GETREG uv:a", "SCAN 0", "CLUSTER GETKEYSINSLOT 0 1",
          "CONFIG GET masterauth", "PUBLISH __Booksleeve_MasterChanged *",
          "SUBSCRIBE __sentinel__:hello", "PSUBSCRIBE *"}) {
      EXPECT_THAT(client.Run(line).text, testing::StartsWith("NOPERM")) << login << ": " << line;
    }
  }
}

// Each key is named for the least access that it needs: r, w, rw, or any. Redis asks for the same,
// except that it lets a reader use PFDEBUG, which may convert the sketch.
TEST_F(AclTest, EveryKeyNeedsItsOwnKindOfAccess) {
  // clang-format off
  constexpr const char* kRequests[] = {
      "pfadd w a", "pfcount r r", "pfmerge rw r r", "pfdebug getreg rw", "get r", "getdel rw",
      "getex rw", "getset rw v", "set w v", "set w get", "set rw v nx get", "setnx w v",
      "setex w 1 v", "psetex w 1 v", "mget r r", "mset w v w v", "msetnx w v w v", "strlen any",
      "append w v", "setrange w 0 v", "getrange r 0 1", "substr r 0 1", "incr rw", "decr rw",
      "incrby rw 1", "decrby rw 1", "incrbyfloat rw 1", "del w w", "unlink w w", "exists any any",
      "touch any any", "type any", "rename rw w", "renamenx rw w", "copy r w", "move rw 1",
      "expire w 1", "pexpire w 1", "expireat w 1", "pexpireat w 1", "persist w", "ttl r", "pttl r",
      "expiretime r", "pexpiretime r", "dump r", "restore w 0 v", "watch any any",
      "eval s 2 rw rw v", "evalsha s 2 rw rw v", "eval_ro s 2 r r v", "evalsha_ro s 2 r r v",
      "memory usage any", "object encoding any", "object refcount any", "object idletime any",
      "object freq any", "restore-asking w 0 v"};
  // clang-format on
  const std::map<std::string, std::set<std::string>> enough_for = {
      {"any", {"r", "w", "rw"}}, {"r", {"r", "rw"}}, {"w", {"w", "rw"}}, {"rw", {"rw"}}};
  Run("ACL SETUSER ann +@all %R~r %W~w ~rw %R~any");

  std::set<std::string_view> covered;
  for (const char* request : kRequests) {
    const Words words = Split(request);
    const std::vector<std::string_view> views(words.begin(), words.end());
    covered.insert(services().table.Resolve(views).command->name);
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (!enough_for.contains(words[i])) continue;
      for (const char* key : {"none", "r", "w", "rw"}) {
        Words trial = words;
        trial[i] = key;
        trial.insert(trial.begin(), {"ACL", "DRYRUN", "ann"});
        EXPECT_EQ(RunWords(trial) == Ok(), enough_for.at(words[i]).contains(key))
            << request << ", with " << key << " as word " << i;
      }
    }
  }
  for (const dispatch::Command& command : services().table.all()) {
    EXPECT_EQ(covered.contains(command.name),
              command.keys.first > 0 && !command.Is(dispatch::kNamesSeries))
        << command.name;
  }
}

TEST_F(AclTest, SubcommandsAndFirstArgumentsHaveRulesOfTheirOwn) {
  TestClient& ann = LogIn("ann", "~* &* +@all -client +client|id -select +select|1 -cluster|reset");
  EXPECT_EQ(ann.Run("CLIENT ID").type, ':');
  EXPECT_EQ(ann.Run("CLIENT LIST"), MayNotRun("client|list"));
  EXPECT_EQ(ann.Run("SELECT 1"), Ok());
  EXPECT_EQ(ann.Run("SELECT 2"), MayNotRun("select"));
}

TEST_F(AclTest, AChangeReachesOpenConnectionsButOffDoesNotCloseThem) {
  TestClient& ann = LogIn("ann", "+ping");
  Run("ACL SETUSER ann off -ping +acl|whoami");
  EXPECT_EQ(ann.Run("PING"), MayNotRun("ping"));
  EXPECT_EQ(ann.Run("ACL WHOAMI"), Bulk("ann"));
}

TEST_F(AclTest, ADeniedCommandDoomsItsTransaction) {
  TestClient& ann = LogIn("ann", "+@transaction +pfadd ~uv:*");
  ann.Run("MULTI");
  ann.Run("PFADD uv:mon a");
  EXPECT_EQ(ann.Run("PFADD other a"), MayNotAccess("other"));
  EXPECT_THAT(ann.Run("EXEC").text, testing::StartsWith("EXECABORT"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
  EXPECT_EQ(Denials(), Words{"1 key multi other ann"});
}

TEST_F(AclTest, ARightRevokedAfterQueueingIsGoneAtExec) {
  TestClient& ann = LogIn("ann", "+@transaction +pfadd ~a ~b");
  for (const char* line : {"MULTI", "PFADD a x", "PFADD b x"}) ann.Run(line);
  Run("ACL SETUSER ann resetkeys ~b");
  EXPECT_EQ(ann.Run("EXEC"),
            Array({Err("NOPERM ACLs rules changed between the moment the transaction was "
                       "accumulated and the EXEC call. This command is no longer allowed for the "
                       "following reason: no permission to touch the specified keys: \"a\""),
                   Integer(1)}));
  EXPECT_EQ(Run("EXISTS a"), Integer(0));
  EXPECT_EQ(Denials(), Words{"1 key multi a ann"});
}

TEST_F(AclTest, RulesHoldInsideScripts) {
  TestClient& ann = LogIn("ann", "+eval +pfadd +publish ~uv:*");
  const auto eval = [&](const std::string& call) {
    return ann.RunWords({"EVAL", "return redis.call(" + call + ")", "1", "uv:mon"});
  };
  EXPECT_EQ(eval("'pfadd', KEYS[1], 'a'"), Integer(1));
  for (const char* call : {"'set', KEYS[1], 'x'", "'pfadd', 'other'", "'publish', 'news', 'x'"}) {
    EXPECT_THAT(eval(call).text, testing::StartsWith("ERR ACL failure in script: ")) << call;
  }
  EXPECT_EQ(Run("PFCOUNT uv:mon"), Integer(1));
  EXPECT_EQ(Run("DBSIZE"), Integer(1));
  EXPECT_EQ(Denials(),
            (Words{"1 channel lua news ann", "1 key lua other ann", "1 command lua set ann"}));
  EXPECT_THAT(eval("'pfadd', 'other'").text, testing::HasSubstr(R"(access a key: "other")"));
}

TEST_F(AclTest, ADeniedKeyIsNamedOnOneShortLine) {
  TestClient& ann = LogIn("ann", "+get");
  EXPECT_EQ(ann.RunWords({"GET", "a\r\n+OK"}), MayNotAccess(R"(a\r\n+OK)"));
  EXPECT_LT(ann.RunWords({"GET", std::string(10'000, 'k')}).text.size(), 200);
}

TEST_F(AclTest, DeletingAUserDisconnectsItsClients) {
  TestClient& ann = LogIn("ann", "+ping");
  TestClient& bob = LogIn("bob", "+acl");
  EXPECT_EQ(Run("ACL DELUSER ann default"), Err("ERR The 'default' user cannot be removed"));
  EXPECT_FALSE(IsDisconnected(ann));
  EXPECT_EQ(Run("ACL DELUSER ann nobody"), Integer(1));
  EXPECT_TRUE(ann.closed());
  EXPECT_FALSE(IsDisconnected(bob));

  EXPECT_EQ(bob.Run("ACL DELUSER bob"), Integer(1));
  EXPECT_TRUE(bob.closed());
  EXPECT_FALSE(bob.session().killed) << "it would lose its reply";
}

TEST_F(AclTest, AClientDoesNotInheritANewUserOfTheSameName) {
  TestClient& ann = LogIn("ann", "");
  ASSERT_TRUE(services().users.Delete(std::vector<std::string_view>{"ann"}).ok());
  Run("ACL SETUSER ann on +@all");
  EXPECT_THAT(ann.Send({"PING"}), testing::IsEmpty());
  EXPECT_TRUE(ann.closed());
}

TEST_F(AclTest, ASubscriberThatLosesAChannelIsDisconnected) {
  const auto subscriber = [&](const char* request) -> TestClient& {
    TestClient& client = LogIn("ann", "+@pubsub &a &b &c*");
    EXPECT_EQ(client.Run(request).type, '*');
    return client;
  };
  TestClient& keeps = subscriber("SUBSCRIBE a");
  TestClient& loses = subscriber("SUBSCRIBE b");
  TestClient& loses_pattern = subscriber("PSUBSCRIBE c*");
  EXPECT_EQ(keeps.Run("PSUBSCRIBE c?"), Err(R"(NOPERM No permissions to access a channel: "c?")"));

  Run("ACL SETUSER ann resetchannels &a &c?");
  EXPECT_FALSE(IsDisconnected(keeps));
  EXPECT_TRUE(IsDisconnected(loses));
  EXPECT_TRUE(IsDisconnected(loses_pattern));
  Run("ACL SETUSER ann resetchannels");
  EXPECT_TRUE(keeps.closed());
}

TEST_F(AclTest, DescribesUsers) {
  Run("ACL SETUSER ann on nopass %R~uv:* &news +pfcount");
  EXPECT_EQ(Run("ACL USERS").strings(), (Words{"ann", "default"}));
  EXPECT_EQ(Run("ACL LIST").strings().at(0),
            "user ann on nopass sanitize-payload %R~uv:* resetchannels &news -@all +pfcount");
  EXPECT_EQ(
      Run("ACL GETUSER ann"),
      Array({Bulk("flags"), Array({Bulk("on"), Bulk("nopass"), Bulk("sanitize-payload")}),
             Bulk("passwords"), Array({}), Bulk("commands"), Bulk("-@all +pfcount"), Bulk("keys"),
             Bulk("%R~uv:*"), Bulk("channels"), Bulk("&news"), Bulk("selectors"), Array({})}));
  EXPECT_EQ(Run("ACL GETUSER bob"), Null());
}

TEST_F(AclTest, ListsCategoriesAndTheirCommands) {
  EXPECT_THAT(Run("ACL CAT").strings(), testing::IsSupersetOf({"hyperloglog", "hash"}));
  EXPECT_THAT(Run("ACL CAT HyperLogLog").strings(),
              testing::UnorderedElementsAre(
                  "pfadd", "pfcount", "pfmerge", "pfdebug", "pfselftest", "uv.add", "uv.count",
                  "uv.report", "uv.trend", "uv.overlap", "uv.visit", "uv.breakdown", "uv.top",
                  "uv.dimensions", "uv.new", "uv.retention", "uv.funnel", "uv.info", "uv.series"));
  EXPECT_THAT(Run("ACL CAT admin").strings(), testing::Contains("acl|setuser"));
  EXPECT_EQ(Run("ACL CAT hash"), Array({}));
  EXPECT_EQ(Run("ACL CAT nope"), Err("ERR Unknown category 'nope'"));
  EXPECT_EQ(Run("ACL CAT a b"),
            Err("ERR unknown subcommand or wrong number of arguments for 'CAT'. Try ACL HELP."));
}

TEST_F(AclTest, GeneratesPasswords) {
  EXPECT_THAT(Run("ACL GENPASS").text, testing::MatchesRegex("[0-9a-f]{64}"));
  EXPECT_NE(Run("ACL GENPASS"), Run("ACL GENPASS"));
  EXPECT_EQ(Run("ACL GENPASS 9").text.size(), 3);
  EXPECT_EQ(Run("ACL GENPASS 0").type, '-');
  EXPECT_EQ(Run("ACL GENPASS 4097").type, '-');
}

TEST_F(AclTest, ADryRunExplainsAndLeavesNoTrace) {
  Run("ACL SETUSER ann +set +publish ~k");
  const std::string ann_may_not = "User ann has no permissions to ";
  EXPECT_EQ(Run("ACL DRYRUN ann SET k v"), Ok());
  EXPECT_EQ(Run("ACL DRYRUN ann GET k"), Bulk(ann_may_not + "run the 'get' command"));
  EXPECT_EQ(Run("ACL DRYRUN ann SET j v"), Bulk(ann_may_not + "access the 'j' key"));
  EXPECT_EQ(Run("ACL DRYRUN ann PUBLISH c v"), Bulk(ann_may_not + "access the 'c' channel"));
  EXPECT_EQ(Run("ACL DRYRUN bob GET k"), Err("ERR User 'bob' not found"));
  EXPECT_EQ(Run("ACL DRYRUN ann NOPE"), Err("ERR Command 'NOPE' not found"));
  EXPECT_EQ(Run("ACL DRYRUN ann GET"), Err("ERR wrong number of arguments for 'get' command"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
  EXPECT_EQ(Denials(), Words{});
}

TEST_F(AclTest, TheLogGroupsDenials) {
  TestClient& ann = LogIn("ann", "+get");
  for (const char* line : {"GET k", "AUTH bob x", "DEL k", "GET k"}) ann.Run(line);
  clock().Advance(1500ms);
  EXPECT_EQ(Denials(), (Words{"2 key toplevel k ann", "1 command toplevel del ann",
                              "1 auth toplevel AUTH bob"}));
  const Reply latest = Run("ACL LOG 1");
  ASSERT_EQ(latest.elements.size(), 1);
  EXPECT_EQ(latest.elements[0].elements.at(11), Bulk("1.5"));
  EXPECT_THAT(latest.elements[0].elements.at(13).text, testing::HasSubstr("cmd=get user=ann"));
  EXPECT_EQ(Run("ACL LOG -1"), Array({}));
  EXPECT_EQ(Run("ACL LOG x"), kNotAnInteger);
  EXPECT_EQ(Run("ACL LOG RESET"), Ok());
  EXPECT_EQ(Denials(), Words{});
}

TEST_F(AclTest, SecretsShowNowhere) {
  Configure("slowlog-log-slower-than", "0");
  TestClient& monitor = Connect();
  monitor.Run("MONITOR");
  std::vector<Reply> shown;
  for (const char* line :
       {"ACL SETUSER ann on >hush +@all", "ACL SETUSER ann <hush2", "ACL SETUSER ann #hush",
        "ACL SETUSER ann '(>hush)'", "ACL SETUSR ann >hush", "ACL DRYRUN ann AUTH hush",
        "AUTH hush", "AUTH ann hush2", "AUTH ann hush hush", "HELLO 2 AUTH ann hush2",
        "HELLO 4 AUTH ann hush", "HELLO 2 AUTH ann hush", "MULTI", "AUTH ann hush",
        "ACL SETUSER bob >hush", "EXEC", "ACL LOG", "SLOWLOG GET -1"}) {
    shown.push_back(Run(line));
  }
  const auto expect_hidden = [](const std::vector<Reply>& replies) {
    EXPECT_THAT(testing::PrintToString(replies), testing::HasSubstr("(redacted)"));
    EXPECT_THAT(testing::PrintToString(replies), testing::Not(testing::HasSubstr("hush")));
  };
  expect_hidden(shown);
  expect_hidden(monitor.Receive());
}

TEST_F(AclTest, LoadAndSaveNeedAFile) {
  for (const char* line : {"ACL LOAD", "ACL SAVE"}) {
    EXPECT_THAT(Run(line).text, testing::HasSubstr("not configured to use an ACL file"));
  }
}

// A base class, because the file must exist before the server does.
struct EmptyAclFile {
  EmptyAclFile() { WriteFile(path, ""); }

  const TempDirectory home;
  const std::filesystem::path path = home.path() / "users.acl";
};

class AclFileTest : protected EmptyAclFile, public AclTest {
 protected:
  AclFileTest() : AclTest({.aclfile = path}) {}
};

TEST_F(AclFileTest, LoadDisconnectsOnlyTheClientsOfUsersThatAreGone) {
  TestClient& ann = LogIn("ann", "+ping");
  EXPECT_EQ(Run("ACL SAVE"), Ok());
  TestClient& bob = LogIn("bob", "+ping");
  Run("ACL SETUSER ann -ping");

  EXPECT_EQ(Run("ACL LOAD"), Ok());
  EXPECT_TRUE(IsDisconnected(bob));
  EXPECT_FALSE(IsDisconnected(ann));
  EXPECT_EQ(ann.Run("PING"), Simple("PONG"));
}

TEST_F(AclFileTest, AFailedLoadChangesNothing) {
  TestClient& ann = LogIn("ann", "+ping");
  WriteFile(path, "user bob on\nuser eve +@all -flushal\n");
  EXPECT_THAT(Run("ACL LOAD").text, testing::StartsWith("ERR " + path.string() + ":2: user 'eve'"));
  EXPECT_EQ(Run("ACL USERS").strings(), (Words{"ann", "default"}));
  EXPECT_FALSE(IsDisconnected(ann));
}

}  // namespace
}  // namespace footfall::test
