#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "server/scripting/engine.h"

namespace footfall::scripting {

using Strings = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::StartsWith;

inline std::optional<KeyArguments> FakeKeyArguments(std::string_view name) {
  const std::map<std::string, KeyArguments> commands = {
      {"ping", {0, 0, 0}},   {"get", {1, 1, 1}},      {"pfadd", {1, 1, 1}},
      {"rename", {1, 2, 1}}, {"pfcount", {1, -1, 1}}, {"mset", {1, -1, 2}},
  };
  const auto found = commands.find(ToLower(name));
  if (found == commands.end()) return {};
  return found->second;
}

// Records commands, and answers each with `answer`.
struct FakeHost final : Host {
  void Call(std::span<const std::string_view> args, resp::Writer& reply) override {
    calls.emplace_back(args.begin(), args.end());
    answer(reply);
  }
  std::optional<bool> MayCall(std::span<const std::string_view> args) override {
    if (!FakeKeyArguments(args[0]) || args.size() < 2) return {};
    return args[1] == "mine";
  }
  bool KeepRunning() override { return ++checks < kill_at_check; }

  std::vector<Strings> calls;
  std::function<void(resp::Writer&)> answer = [](resp::Writer& reply) { reply.Integer(1); };
  int checks = 0;
  int kill_at_check = INT32_MAX;
};

class EngineFixture : public ::testing::Test {
 protected:
  static constexpr std::size_t kLimitBytes = 8 << 20;

  // The reply's bytes, with a space for each line end but the last.
  std::string Eval(std::string_view source, const std::vector<std::string_view>& keys = {},
                   const std::vector<std::string_view>& arguments = {}) {
    resp::Writer reply;
    reply.set_protocol(protocol_);
    if (const auto script = engine_.Load(source, Engine::Origin::kEval); script.ok()) {
      engine_.Run(**script, keys, arguments, host_, reply);
    } else {
      reply.Error(Message(script.status()));
    }
    std::string text;
    for (const char c : reply.buffer().view()) {
      if (c != '\r') text += c == '\n' ? ' ' : c;
    }
    text.pop_back();
    return text;
  }

  Cache cache_{FakeKeyArguments};
  Engine engine_{cache_, kLimitBytes};
  FakeHost host_;
  resp::Protocol protocol_ = resp::Protocol::kResp2;
};

}  // namespace footfall::scripting
