#include "durability/shared_keys.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "durability/model.h"

namespace footfall::test {
namespace {

struct TransferScript {
  const char* sha1;
  const char* source;
};

constexpr TransferScript kScriptWithKeys = {"c2bded57e8d08c725affc5f03c27bb7a36ede04e", R"(
redis.call('INCRBY', KEYS[1], ARGV[2])
redis.call('APPEND', KEYS[2], ARGV[1])
redis.call('INCRBY', KEYS[3], ARGV[2])
redis.call('INCR', KEYS[4])
redis.call('DECRBY', KEYS[5], ARGV[2])
return redis.call('APPEND', KEYS[6], ARGV[1]))"};

constexpr TransferScript kScriptWithoutKeys = {"0d23dc5bfff563da0cb9bcb97f06e6824a674493", R"(
redis.call('INCRBY', 'shared:credit', ARGV[2])
redis.call('APPEND', 'shared:journal', ARGV[1])
redis.call('INCRBY', ARGV[1] .. ':moved', ARGV[2])
redis.call('INCR', ARGV[1] .. ':transfers')
redis.call('DECRBY', 'shared:debit', ARGV[2])
return redis.call('APPEND', 'shared:copy', ARGV[1]))"};

std::string TextAt(const Contents& contents, const std::string& name) {
  const auto found = contents.find({0, name});
  return found == contents.end() ? "" : found->second.bytes;
}

std::int64_t NumberAt(const Contents& contents, const std::string& name) {
  const std::string text = TextAt(contents, name);
  return text.empty() ? 0 : std::stoll(text);
}

bool Covers(const Sketch& whole, Sketch part) {
  part.Merge(whole);
  return DenseBytes(part) == DenseBytes(whole);
}

absl::Status CheckTransfersAreWhole(const Contents& contents, const std::string& clients) {
  const std::string journal = TextAt(contents, "shared:journal");
  if (journal != TextAt(contents, "shared:copy")) return Error("the shared journals differ");

  std::int64_t moved = 0;
  for (const char client : clients) {
    moved += NumberAt(contents, fmt::format("{}:moved", client));
    const std::int64_t made = NumberAt(contents, fmt::format("{}:transfers", client));
    const std::int64_t noted = std::ranges::count(journal, client);
    if (made != noted) {
      return Error("client {} made {} transfers, but the journals have {}", client, made, noted);
    }
  }
  const std::int64_t credit = NumberAt(contents, "shared:credit");
  const std::int64_t debit = NumberAt(contents, "shared:debit");
  if (credit == moved && debit == -moved) return absl::OkStatus();
  return Error("the clients moved {}, but the shared counters are {} and {}", moved, credit, debit);
}

}  // namespace

std::vector<Words> TransferCommands(char client, int amount) {
  const std::string letter(1, client);
  const std::string number = std::to_string(amount);
  return {{"INCRBY", "shared:credit", number},   {"APPEND", "shared:journal", letter},
          {"INCRBY", letter + ":moved", number}, {"INCR", letter + ":transfers"},
          {"DECRBY", "shared:debit", number},    {"APPEND", "shared:copy", letter}};
}

Words TransferByScript(char client, int amount, bool declares_keys) {
  Words call = {"EVALSHA", kScriptWithoutKeys.sha1, "0"};
  if (declares_keys) {
    call = {"EVALSHA", kScriptWithKeys.sha1, "6"};
    for (const Words& command : TransferCommands(client, amount)) call.push_back(command[1]);
  }
  call.insert(call.end(), {std::string(1, client), std::to_string(amount)});
  return call;
}

void LoadTransferScripts(Client& client) {
  for (const auto& [sha1, source] : {kScriptWithKeys, kScriptWithoutKeys}) {
    const Reply reply = client.Call({"SCRIPT", "LOAD", source});
    if (reply != Bulk(sha1)) throw std::runtime_error("SCRIPT LOAD answered " + reply.text);
  }
}

void SharedHistory::Merge(const SharedHistory& other) {
  transfers.insert(other.transfers.begin(), other.transfers.end());
  acknowledged_visitors.Merge(other.acknowledged_visitors);
  sent_visitors.Merge(other.sent_visitors);
}

absl::Status CheckSharedKeys(const Contents& contents, const std::string& clients,
                             const SharedHistory& history) {
  FOOTFALL_RETURN_IF_ERROR(CheckTransfersAreWhole(contents, clients));

  const std::string journal = TextAt(contents, "shared:journal");
  for (const auto& [length, client] : history.transfers) {
    if (length > journal.size() || journal[length - 1] != client) {
      return Error("client {} was told that it made transfer {}", client, length);
    }
  }

  const Sketch sketch = Sketch::FromRedisBytes(TextAt(contents, kSharedSketch)).value_or(Sketch());
  if (!Covers(sketch, history.acknowledged_visitors)) {
    return Error("the shared sketch lacks an acknowledged visitor");
  }
  if (!Covers(history.sent_visitors, sketch)) {
    return Error("the shared sketch has a visitor that nobody sent");
  }
  return absl::OkStatus();
}

}  // namespace footfall::test
