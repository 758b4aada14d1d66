#include "server/config/command_line.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "server/config/data_options.h"
#include "server/config/table.h"
#include "support/temp_directory.h"

namespace footfall::config {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

using Flags = std::vector<const char*>;

absl::StatusOr<Invocation> Invoke(Flags flags) {
  flags.insert(flags.begin(), "footfall");
  return ParseCommandLine(flags, "1.2.3");
}

Settings FromFlags(const Flags& flags) {
  const absl::StatusOr<Invocation> invocation = Invoke(flags);
  EXPECT_EQ(Message(invocation.status()), "");
  return invocation.ok() ? invocation->settings.value() : Settings();
}

std::string FlagError(const Flags& flags) { return std::string(Message(Invoke(flags).status())); }

TEST(CommandLineTest, NoFlagsGiveTheDefaults) {
  EXPECT_EQ(FromFlags({}), Settings());
  EXPECT_EQ(Invoke({})->config_file, "");
}

TEST(CommandLineTest, EachSeriesFlagAddsAPolicy) {
  EXPECT_THAT(
      FromFlags({"--series", "uv*", "keep-days", "7", "--series", "* count-views yes"}).series,
      ElementsAre(calendar::Policy{.match = "uv*", .keep_days = 7},
                  calendar::Policy{.match = "*", .count_views = true}));
  EXPECT_THAT(FlagError({"--series", "uv* keep-days"}), HasSubstr("expected a glob and pairs"));
  EXPECT_THAT(FlagError({"--series", "uv* keep-days 1 keep-days 2"}), HasSubstr("given twice"));
  EXPECT_THAT(FlagError({"--series", "uv* time-zone Mars"}), HasSubstr(R"(time zone "Mars")"));
}

TEST(CommandLineTest, EachFlagSetsItsOwnMember) {
  EXPECT_EQ(FromFlags({"--bind=::1"}), Settings{.bind = {"::1"}});
  EXPECT_EQ(FromFlags({"--port=7"}), Settings{.port = 7});
  EXPECT_EQ(FromFlags({"--unixsocket=s"}), Settings{.unixsocket = "s"});
  EXPECT_EQ(FromFlags({"--unixsocketperm=770"}), Settings{.unixsocketperm = 0770});
  EXPECT_EQ(FromFlags({"--tcp-backlog=7"}), Settings{.tcp_backlog = 7});
  EXPECT_EQ(FromFlags({"--tcp-keepalive=7"}), Settings{.tcp_keepalive = 7});
  EXPECT_EQ(FromFlags({"--maxclients=7"}), Settings{.maxclients = 7});
  EXPECT_EQ(FromFlags({"--threads=7"}), Settings{.threads = 7});
  EXPECT_EQ(FromFlags({"--databases=7"}), Settings{.databases = 7});
  EXPECT_EQ(FromFlags({"--check-slots=yes"}), Settings{.check_slots = true});
  EXPECT_EQ(FromFlags({"--hll-sparse-max-bytes=7"}), Settings{.hll_sparse_max_bytes = 7});
  EXPECT_EQ(FromFlags({"--proto-max-bulk-len=1mb"}), Settings{.proto_max_bulk_len = kMebibyte});
  EXPECT_EQ(FromFlags({"--client-query-buffer-limit=1mb"}),
            Settings{.client_query_buffer_limit = kMebibyte});
  EXPECT_EQ(FromFlags({"--dir=d"}), Settings{.dir = "d"});
  EXPECT_EQ(FromFlags({"--dbfilename=f"}), Settings{.dbfilename = "f"});
  EXPECT_EQ(FromFlags({"--save=7 1"}), (Settings{.save = {{7, 1}}}));
  EXPECT_EQ(FromFlags({"--rdbcompression=no"}), Settings{.rdbcompression = false});
  EXPECT_EQ(FromFlags({"--stop-writes-on-bgsave-error=no"}),
            Settings{.stop_writes_on_bgsave_error = false});
  EXPECT_EQ(FromFlags({"--skip-unsupported-types=yes"}), Settings{.skip_unsupported_types = true});
  EXPECT_EQ(FromFlags({"--loglevel=verbose"}), Settings{.loglevel = LogLevel::kVerbose});
  EXPECT_EQ(FromFlags({"--logfile=l"}), Settings{.logfile = "l"});
}

TEST(CommandLineTest, NoTwoSettingsShareAMember) {
  for (const Setting& setting : AllSettings()) {
    if (setting.field.is_fixed) continue;
    Settings settings;
    for (const char* text : {"7", "7mb", "7 7", "yes", "no", "debug", "allkeys-lfu", "allchannels",
                             "TLSv1.3", "normal 7 7 7", "a:7", "a 7 a:7"}) {
      if (setting.Parse(text, settings).ok() && settings != Settings()) break;
    }
    for (const Setting& other : AllSettings()) {
      EXPECT_EQ(other.Print(settings) != other.Print(Settings()), &other == &setting)
          << setting.name << " and " << other.name;
    }
  }
}

TEST(CommandLineTest, AnAliasSetsTheSameMember) {
  EXPECT_EQ(FromFlags({"--busy-reply-threshold=1", "--lua-time-limit=7"}),
            Settings{.busy_reply_threshold = 7});
}

TEST(CommandLineTest, NoErrorOrHelpShowsASecret) {
  for (const Flags& flags : std::vector<Flags>{{"--requirepass", "my", "7351"},
                                               {"--requirepass:7351"},
                                               {"--port", "1", "requirepass 7351"},
                                               {"--port 1 --requirepass 7351"},
                                               {"--user", "ann >7351\n"}}) {
    EXPECT_THAT(FlagError(flags), AllOf(Not(IsEmpty()), Not(HasSubstr("7351"))));
  }
  EXPECT_THAT(Invoke({"--requirepass", "7351", "--help"})->text, Not(HasSubstr("7351")));
}

TEST(CommandLineTest, TakesRedisServersSpellings) {
  EXPECT_EQ(FromFlags({"--port", "7000"}).port, 7000);
  EXPECT_EQ(FromFlags({"--PORT", "7000"}).port, 7000);
  EXPECT_EQ(FromFlags({"--port 7000"}).port, 7000);
  EXPECT_EQ(FromFlags({"--appendonly", "yes"}), Settings());
}

TEST(CommandLineTest, ValuesArriveUntouched) {
  for (const char* dir : {"-v", "My Data", "[a,b]", "a=b", "{}", "++"}) {
    EXPECT_EQ(FromFlags({"--dir", dir}).dir, dir);
  }
  EXPECT_EQ(FromFlags({"--dir=--A=b c"}).dir, "--A=b c");
}

TEST(CommandLineTest, TheLastOfARepeatedFlagWins) {
  EXPECT_EQ(FromFlags({"--port", "1", "--port", "2"}).port, 2);
  EXPECT_EQ(FromFlags({"--logfile", "a", "--logfile", ""}).logfile, "");
  EXPECT_THAT(FromFlags({"--bind", "a", "b", "--bind", "c"}).bind, ElementsAre("c"));
}

TEST(CommandLineTest, AListIsOneWordOrSeveral) {
  EXPECT_EQ(FromFlags({"--bind", "10.0.0.1", "-::1", "--port", "1"}),
            (Settings{.bind = {"10.0.0.1", "-::1"}, .port = 1}));
  EXPECT_THAT(FromFlags({"--bind", "-::1 10.0.0.1"}).bind, ElementsAre("-::1", "10.0.0.1"));
  EXPECT_THAT(FromFlags({"--save", "9", "1", "3", "5"}).save,
              ElementsAre(SavePoint{9, 1}, SavePoint{3, 5}));
}

TEST(CommandLineTest, SaveFlagsAddUpUntilAnEmptyOne) {
  EXPECT_THAT(FromFlags({"--save", "9 1", "--save", "3", "5"}).save,
              ElementsAre(SavePoint{9, 1}, SavePoint{3, 5}));
  EXPECT_THAT(FromFlags({"--save", "9 1", "--save", ""}).save, IsEmpty());
  EXPECT_THAT(FromFlags({"--save", "9 1", "--save", "", "--save", "3 5"}).save,
              ElementsAre(SavePoint{3, 5}));
  EXPECT_THAT(FlagError({"--save", "9", "--save", "1"}), HasSubstr(R"(save cannot be "9")"));
}

TEST(CommandLineTest, AnEmptyValueDoesNotSwallowTheNextFlag) {
  const Settings expected = {.port = 1, .save = {}};
  EXPECT_EQ(FromFlags({"--save", "", "--port", "1"}), expected);
  EXPECT_EQ(FromFlags({"--save=", "--port", "1"}), expected);
  EXPECT_EQ(FromFlags({"--save", "--port", "1"}), expected);
  EXPECT_EQ(FromFlags({"--logfile=", "--port", "1"}), Settings{.port = 1});
}

TEST(CommandLineTest, FlagsWinOverTheFileWhereverTheyStand) {
  const TempDirectory directory;
  const std::filesystem::path file = directory.path() / "footfall.toml";
  WriteFile(file, "port = 1\nthreads = 2\nsave = '9 1'\n");

  const Flags flags = {"--port", "3", "--config", file.c_str(), "--save", "3 5"};
  EXPECT_EQ(FromFlags(flags), (Settings{.port = 3, .threads = 2, .save = {{3, 5}}}));
  EXPECT_EQ(Invoke(flags)->config_file, file);
  EXPECT_EQ(FromFlags({"--config", "missing.toml", "--config", file.c_str()}).port, 1);
}

TEST(CommandLineTest, AWrongValueSaysWhatIsExpected) {
  EXPECT_EQ(FlagError({"--port", "-1"}),
            R"(command line: port cannot be "-1": expected a whole number from 0 to 65535)");
  EXPECT_EQ(FlagError({"--check-slots"}), "--check-slots needs a value: expected yes or no");
  EXPECT_THAT(FlagError({"--dir", "--port", "1"}), StartsWith("--dir needs a value"));
  EXPECT_THAT(FlagError({"--bind"}), StartsWith("--bind needs a value"));
  EXPECT_EQ(FlagError({"--config"}), "--config needs a value");
  EXPECT_EQ(FlagError({"--config", ""}), "--config needs a value");
}

TEST(CommandLineTest, AnUnknownFlagNamesTheNearest) {
  EXPECT_EQ(FlagError({"--tcp_backlog=1"}),
            R"(unknown flag "--tcp_backlog"; the nearest is --tcp-backlog)");
  EXPECT_EQ(FlagError({"--conf", "a"}), R"(unknown flag "--conf"; the nearest is --config)");
}

TEST(CommandLineTest, AStrayWordIsRefused) {
  EXPECT_THAT(FlagError({"a.conf", "b.conf"}), StartsWith(R"(unexpected argument "b.conf")"));
  EXPECT_THAT(FlagError({"--dir", "my", "data"}), StartsWith(R"(unexpected argument "data")"));
  EXPECT_THAT(FlagError({"-p", "1"}), StartsWith(R"(unexpected argument "-p")"));
  EXPECT_THAT(FlagError({"--port", "1", "import"}),
              testing::EndsWith("the first argument may be a file or a subcommand"));
}

TEST(CommandLineTest, HelpAndVersionAskOnlyForText) {
  const Invocation version = Invoke({"--version"}).value();
  EXPECT_FALSE(version.settings.has_value());
  EXPECT_EQ(version.text, "footfall 1.2.3\n");

  const Invocation help = Invoke({"--config", "missing.toml", "-h"}).value();
  EXPECT_FALSE(help.settings.has_value());
  for (const Setting& setting : AllSettings()) {
    EXPECT_THAT(help.text, HasSubstr(fmt::format("--{} ", setting.name)));
    EXPECT_THAT(help.text, HasSubstr(std::string(setting.summary)));
  }
}

TEST(SavePointsTest, OnlyTheDefaultOnesGiveWayToTheAof) {
  EXPECT_THAT(PersistenceOptions({}).save, ElementsAre(SavePoint{3600, 1}));
  EXPECT_EQ(PersistenceOptions({.appendonly = false}).save, Settings().save);
  EXPECT_THAT(PersistenceOptions({.save = {{3600, 1}, {60, 5}}}).save, testing::SizeIs(2));
}

}  // namespace
}  // namespace footfall::config
