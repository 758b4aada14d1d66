#include "integration/server_pair.h"

#include <algorithm>
#include <set>
#include <string_view>

#include <gtest/gtest.h>

#include "base/text.h"
#include "integration/command_generator.h"

namespace footfall::test {
namespace {

constexpr int kDatabases = 16;
// The servers read their clocks at different moments.
constexpr std::int64_t kClockSlackMs = 2 * std::chrono::milliseconds(kPatience).count();

std::string Describe(const Words& command) {
  constexpr std::size_t kShownWords = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(command.size(), kShownWords); ++i) {
    text += Quoted(command[i]) + " ";
  }
  return command.size() > kShownWords ? text + "..." : text;
}

// Where Redis cuts a run of five or more equal registers in a sparse sketch depends on the order in
// which they rose, and Footfall does not keep that. This respells such runs a register at a time.
std::string WithLongRunsRespelled(const std::string& value) {
  constexpr std::size_t kHeaderBytes = 16;
  if (!value.starts_with("HYLL\x01")) return value;
  std::string respelled = value.substr(0, kHeaderBytes);
  for (std::size_t begin = kHeaderBytes, end = begin; begin < value.size(); begin = end) {
    const auto rank_bits = static_cast<char>(value[begin] & ~3);
    std::size_t registers = 0;
    if ((rank_bits & 0x80) == 0) {
      end += (rank_bits & 0x40) != 0 ? 2 : 1;
    } else {
      for (; end < value.size() && static_cast<char>(value[end] & ~3) == rank_bits; ++end) {
        registers += (value[end] & 3) + 1;
      }
    }
    respelled +=
        registers >= 5 ? std::string(registers, rank_bits) : value.substr(begin, end - begin);
  }
  return respelled;
}

Reply Respelled(Reply reply) {
  reply.text = WithLongRunsRespelled(reply.text);
  for (Reply& element : reply.elements) element = Respelled(std::move(element));
  return reply;
}

Reply WithoutIdentity(Reply hello) {
  for (std::size_t i = 0; i + 1 < hello.elements.size(); i += 2) {
    const std::string& field = hello.elements[i].text;
    if (field == "version" || field == "id" || field == "modules") hello.elements[i + 1] = Null();
  }
  return hello;
}

std::multiset<std::string> NamesIn(const Reply& list) {
  const Words names = list.strings();
  return {names.begin(), names.end()};
}

// Follows the cursor from the first page to the last.
std::multiset<std::string> FinishScan(Client& client, Words command, Reply page) {
  std::multiset<std::string> names;
  while (true) {
    names.merge(NamesIn(page.elements.at(1)));
    command[1] = page.elements[0].text;
    if (command[1] == "0") return names;
    page = client.Call(command);
  }
}

}  // namespace

Reply ServerPair::Compare(const Words& command) {
  SCOPED_TRACE(Describe(command));
  const Replies replies = Ask(command);
  const auto& [ours, theirs] = replies;
  const std::string name = ours.type == theirs.type ? ToLower(command[0]) : "";
  if (name == "keys" && theirs.type == '*') {
    EXPECT_EQ(NamesIn(ours), NamesIn(theirs));
  } else if (name == "scan" && theirs.type == '*') {
    // Redis may list a key twice, but Footfall may not.
    const std::multiset<std::string> listed = FinishScan(redis_, command, theirs);
    const std::set<std::string> once(listed.begin(), listed.end());
    EXPECT_EQ(FinishScan(footfall_, command, ours), std::multiset(once.begin(), once.end()));
  } else if (name == "randomkey" && theirs.type == '$') {
    EXPECT_EQ(redis_.Call({"EXISTS", ours.text}), Integer(1));
  } else if (name == "hello" && theirs.type != '-') {
    EXPECT_EQ(WithoutIdentity(ours), WithoutIdentity(theirs));
  } else if (name == "dump" && theirs.type == '$') {
    ExchangeDumps(command[1], replies);
  } else if ((name == "ttl" || name == "pttl") && theirs.type == ':' && theirs.integer() > 0) {
    EXPECT_LE(std::abs(ours.integer() - theirs.integer()),
              kClockSlackMs / (name == "ttl" ? 1000 : 1));
  } else {
    ExpectSameBytes(replies);
  }
  if (command.size() > 1) CompareKey(command[1]);
  return theirs;
}

std::int64_t ServerPair::CompareKeyspaces() {
  std::int64_t keys = 0;
  for (int database = kDatabases - 1; database >= 0; --database) {
    SCOPED_TRACE("database " + std::to_string(database));
    CompareExactly({"SELECT", std::to_string(database)});
    for (const std::string& key : Compare({"KEYS", "*"}).strings()) {
      SCOPED_TRACE(Quoted(key));
      CompareExactly({"GET", key});
      CompareExactly({"PEXPIRETIME", key});
    }
    keys += CompareExactly({"DBSIZE"}).integer();
  }
  return keys;
}

ServerPair::Replies ServerPair::Ask(const Words& command) {
  const std::string request = Encode(command);
  footfall_.Send(request);
  redis_.Send(request);
  return {footfall_.Read(), redis_.Read()};
}

Reply ServerPair::CompareExactly(const Words& command) {
  Replies replies = Ask(command);
  ExpectSameBytes(replies);
  return std::move(replies.theirs);
}

// For the replies that were read last.
void ServerPair::ExpectSameBytes(const Replies& replies) {
  if (footfall_.last_reply_bytes() == redis_.last_reply_bytes()) return;
  if (replies.ours != replies.theirs && Respelled(replies.ours) == Respelled(replies.theirs))
    return;
  ADD_FAILURE() << "Footfall: " << Quoted(footfall_.last_reply_bytes(), 300)
                << "\n   Redis: " << Quoted(redis_.last_reply_bytes(), 300);
}

void ServerPair::CompareKey(const std::string& key) {
  SCOPED_TRACE("the key afterwards");
  const std::string requests = Encode({"GET", key}) + Encode({"PEXPIRETIME", key});
  footfall_.Send(requests);
  redis_.Send(requests);
  ExpectSameBytes({footfall_.Read(), redis_.Read()});
  const std::int64_t ours = footfall_.Read().integer();
  const std::int64_t theirs = redis_.Read().integer();
  if (theirs < 0 || theirs >= kFarFutureMs) {
    EXPECT_EQ(ours, theirs);
    return;
  }
  // A relative deadline is replaced, so that later commands have the same one to work with.
  EXPECT_LE(std::abs(ours - theirs), kClockSlackMs) << ours << " and " << theirs;
  CompareExactly({"PEXPIREAT", key, std::to_string(kFarFutureMs)});
}

// Payloads differ in their version, so each server replaces the key with the other's.
void ServerPair::ExchangeDumps(const std::string& key, const Replies& payloads) {
  const Reply value = redis_.Call({"GET", key});
  const std::string deadline =
      std::to_string(std::max<std::int64_t>(redis_.Call({"PEXPIRETIME", key}).integer(), 0));
  EXPECT_EQ(footfall_.Call({"RESTORE", key, deadline, payloads.theirs.text, "REPLACE", "ABSTTL"}),
            Ok());
  EXPECT_EQ(redis_.Call({"RESTORE", key, deadline, payloads.ours.text, "REPLACE", "ABSTTL"}), Ok());
  EXPECT_EQ(footfall_.Call({"GET", key}), value);
}

Words AddVisitors(const std::string& key, int first, int count) {
  Words command = {"PFADD", key};
  for (int i = first; i < first + count; ++i) command.push_back("visitor-" + std::to_string(i));
  return command;
}

}  // namespace footfall::test
