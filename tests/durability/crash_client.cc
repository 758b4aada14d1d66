#include "durability/crash_client.h"

#include <stdexcept>
#include <utility>

#include "integration/command_generator.h"
#include "integration/server_pair.h"

namespace footfall::test {
namespace {

constexpr int kMaxPipelineDepth = 24;

// Commands are drawn without a look at the keys, so a RENAME may find none.
void ThrowIfRefused(const Reply& reply, const Words& request) {
  if (reply.type == '-' && reply.text != "ERR no such key") {
    throw std::runtime_error(request[0] + " answered " + reply.text);
  }
  for (const Reply& element : reply.elements) ThrowIfRefused(element, request);
}

void Extend(std::vector<Words>& commands, const std::vector<Words>& more) {
  commands.insert(commands.end(), more.begin(), more.end());
}

}  // namespace

void CrashClient::WriteUntilClosed(Client connection, std::uint64_t seed,
                                   std::atomic<std::int64_t>& count) {
  random_.seed(seed);
  history_ = {};
  shared_visit_count_ = 0;
  try {
    while (true) {
      std::string batch;
      for (int left = 1 + Below(kMaxPipelineDepth); left > 0; --left) {
        unacknowledged_.push_back(NextOperation());
        for (const Words& request : unacknowledged_.back().requests) batch += Encode(request);
      }
      connection.Send(batch);
      for (; !unacknowledged_.empty(); ++count) AwaitOldest(connection);
    }
  } catch (const ConnectionClosed&) {
    return;
  }
}

absl::Status CrashClient::Recover(Contents& contents) {
  Contents own;
  const std::string prefix = {letter(), ':'};
  for (auto at = contents.begin(); at != contents.end();) {
    const auto entry = at++;
    if (entry->first.name.starts_with(prefix)) own.insert(contents.extract(entry));
  }

  const absl::Status difference = CompareContents(model_.contents(), own);
  const std::size_t in_flight = unacknowledged_.size();
  while (model_.contents() != own) {
    if (unacknowledged_.empty()) {
      return Error("client {}'s keys fit no prefix of its {} operations in flight. Before them, {}",
                   letter(), in_flight, Message(difference));
    }
    ApplyOldest();
  }
  unacknowledged_.clear();
  return absl::OkStatus();
}

CrashClient::Operation CrashClient::NextOperation() {
  using enum Operation::Kind;
  const Words select = {"SELECT", "0"};
  switch (Below(10)) {
    case 0:
      return NextTransaction();
    case 1: {
      const int amount = 1 + Below(100);
      Operation script = {
          kTransfer, {select, TransferByScript(letter(), amount, Below(2) == 0)}, {select}};
      Extend(script.effects, TransferCommands(letter(), amount));
      return script;
    }
    case 2: {
      // All clients bring the same visitors. One that is told "no change" relies on another's
      // write.
      const std::string visitor = std::to_string(shared_visit_count_++);
      history_.sent_visitors.Add(visitor);
      return {kSharedVisit, {select, {"PFADD", kSharedSketch, visitor}}, {}};
    }
    case 3:
      return NextVisit();
    default: {
      const std::vector<Words> write = NextWrite();
      return {kPrivate, write, write};
    }
  }
}

void CrashClient::AddRowsAsKeys(Client& connection, Contents& contents) const {
  for (const Reply& line :
       connection.Call({"UV.BREAKDOWN", series(), "all", "page", "LIMIT", "0"}).elements) {
    const std::string& page = line.elements.at(0).text;
    contents[{0, series() + page}] = {
        connection.Call({"UV.SKETCH", series(), "all", "WHERE", "page", page}).text};
    contents[{0, series() + page + ":views"}] = {line.elements.at(2).text};
  }
}

CrashClient::Operation CrashClient::NextVisit() {
  const Words select = {"SELECT", "0"};
  const std::string visitor = std::to_string(Below(1'000'000));
  // Long values fill a table's visits soon, so that some kills find them packed.
  const std::string page = fmt::format("/{:0>400}", Below(4));
  return {Operation::Kind::kPrivate,
          {select, {"UV.VISIT", series(), "2020-01-01", visitor, "page", page}},
          {select,
           {"PFADD", series() + ":20200101", visitor},
           {"PFADD", series() + page, visitor},
           {"INCR", series() + page + ":views"}}};
}

CrashClient::Operation CrashClient::NextTransaction() {
  std::vector<Words> effects;
  for (int left = Below(4); left > 0; --left) Extend(effects, NextWrite());
  effects.push_back({"SELECT", "0"});
  std::vector<Words> requests = {{"MULTI"}};
  Extend(requests, effects);

  const int amount = 1 + Below(100);
  const std::vector<Words> transfer = TransferCommands(letter(), amount);
  Extend(effects, transfer);
  if (Below(3) == 0) {
    requests.push_back(TransferByScript(letter(), amount, Below(2) == 0));
  } else {
    Extend(requests, transfer);
  }
  requests.push_back({"EXEC"});
  return {Operation::Kind::kTransfer, std::move(requests), std::move(effects)};
}

// A SELECT, and one command.
std::vector<Words> CrashClient::NextWrite() {
  if (Below(300) == 0) return {{"SELECT", OwnDatabase(Below(2))}, {"FLUSHDB"}};
  const Words select = {"SELECT", NextDatabase()};
  if (Below(50) == 0) return {select, {"SWAPDB", OwnDatabase(0), OwnDatabase(1)}};

  const std::string_view kind = Below(2) == 0 ? "uv" : "text";
  switch (Below(16)) {
    case 0:
      return {select, {"RENAME", NextKey(kind), NextKey(kind)}};
    case 1: {
      std::string target = NextDatabase();
      while (target == select[1]) target = NextDatabase();
      return {select, {"MOVE", NextKey(kind), target}};
    }
    case 2:
      return {select, {"PEXPIREAT", NextKey(kind), NextDeadline()}};
    case 3:
      return {select, {Below(2) == 0 ? "PERSIST" : "DEL", NextKey(kind)}};
    case 4:
    case 5:
    case 6:
      // Little overwrites a counter, so it still shows a lost or repeated record much later.
      return {select, {"INCR", NextKey("count")}};
    default:
      return {select, kind == "uv" ? NextSketchWrite() : NextTextWrite()};
  }
}

Words CrashClient::NextSketchWrite() {
  constexpr int kEnoughToBeDense = 2500;
  if (Below(10) == 0) return {"PFMERGE", NextKey("uv"), NextKey("uv"), NextKey("uv")};
  const int count = Below(60) == 0 ? kEnoughToBeDense : Below(8);
  const int first = Below(1'000'000);
  return AddVisitors(NextKey("uv"), first, count);
}

Words CrashClient::NextTextWrite() {
  const std::string text = std::to_string(Below(1'000'000)) + "\r\n";
  if (Below(4) != 0) return {"APPEND", NextKey("text"), text};
  if (Below(2) == 0) return {"SET", NextKey("text"), text};
  return {"SET", NextKey("text"), text, "PXAT", NextDeadline()};
}

// Without a hash tag, the keys fall in different shards.
std::string CrashClient::NextKey(std::string_view kind) {
  return fmt::format("{}:{}:{}", letter(), kind, Below(4));
}

std::string CrashClient::NextDatabase() {
  const int which = Below(2);
  return Below(3) == 0 ? OwnDatabase(which) : std::to_string(which);
}

std::string CrashClient::NextDeadline() { return std::to_string(kFarFutureMs + Below(1'000'000)); }

std::string CrashClient::OwnDatabase(int which) const {
  return std::to_string(kFirstOwnDatabase + 2 * index_ + which);
}

void CrashClient::AwaitOldest(Client& connection) {
  const Operation& operation = unacknowledged_.front();
  Reply reply;
  for (const Words& request : operation.requests) {
    reply = connection.Read();
    ThrowIfRefused(reply, request);
  }
  if (operation.kind == Operation::Kind::kTransfer) {
    const Reply& length = reply.elements.empty() ? reply : reply.elements.back();
    history_.transfers[static_cast<std::size_t>(length.integer())] = letter();
  } else if (operation.kind == Operation::Kind::kSharedVisit) {
    history_.acknowledged_visitors.Add(operation.requests.back().back());
  }
  ApplyOldest();
}

void CrashClient::ApplyOldest() {
  for (const Words& effect : unacknowledged_.front().effects) {
    if (effect.size() < 2 || !effect[1].starts_with(kSharedPrefix)) model_.Apply(effect);
  }
  unacknowledged_.pop_front();
}

}  // namespace footfall::test
