#include "server/commands/descriptions.h"

#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "server/commands/syntax.h"

namespace footfall::commands {
namespace {

using Names = std::vector<std::string_view>;

void WriteNames(resp::Writer& reply, const Names& names, std::string_view prefix = "") {
  reply.Set(names.size());
  for (const std::string_view name : names) reply.Simple(std::string(prefix).append(name));
}

Names FlagNames(const Command& command) {
  constexpr std::pair<Flags, std::string_view> kNames[] = {
      {kWrite, "write"},          {kReadOnly, "readonly"}, {kDenyOom, "denyoom"},
      {kAdmin, "admin"},          {kNoScript, "noscript"}, {kFast, "fast"},
      {kNoAuth, "no_auth"},       {kNoMulti, "no_multi"},  {kAllowBusy, "allow_busy"},
      {kWhileLoading, "loading"},
  };
  Names names;
  for (const auto& [flag, name] : kNames) {
    if (command.Is(flag)) names.push_back(name);
  }
  if ((command.acl & acl::kPubSub) != 0) names.emplace_back("pubsub");
  if (command.keys.counted()) names.insert(names.end(), {"no_mandatory_keys", "movablekeys"});
  return names;
}

// Writes a map of a type and its spec, up to the spec's fields.
void BeginSpec(resp::Writer& reply, std::string_view type, std::size_t fields) {
  reply.Map(2);
  reply.Field("type").Bulk(type);
  reply.Field("spec").Map(fields);
}

void WriteKeySpec(resp::Writer& reply, const KeySpec& keys) {
  reply.Map(3);
  WriteKeyFlags(reply.Field("flags"), keys.access);
  BeginSpec(reply.Field("begin_search"), "index", 1);
  reply.Field("index").Integer(keys.counted() ? keys.first - 1 : keys.first);
  BeginSpec(reply.Field("find_keys"), keys.counted() ? "keynum" : "range", 3);
  if (keys.counted()) {
    reply.Field("keynumidx").Integer(0);
    reply.Field("firstkey").Integer(1);
    reply.Field("keystep").Integer(keys.step);
  } else {
    reply.Field("lastkey").Integer(keys.last < 0 ? keys.last : keys.last - keys.first);
    reply.Field("keystep").Integer(keys.step);
    reply.Field("limit").Integer(0);
  }
}

void WriteKeySpecs(resp::Writer& reply, const KeySpec& keys) {
  if (keys.first == 0) return reply.Set(0);
  if (keys.later_access == keys.access) {
    reply.Set(1);
    return WriteKeySpec(reply, keys);
  }
  reply.Set(2);
  WriteKeySpec(reply, {keys.first, keys.first, keys.step, keys.access});
  WriteKeySpec(reply, {keys.first + keys.step, keys.last, keys.step, keys.later_access});
}

void WriteArguments(resp::Writer& reply, const std::vector<SyntaxNode>& nodes) {
  constexpr std::string_view kTypes[] = {"string", "pure-token", "oneof", "block"};
  reply.Array(nodes.size());
  for (const SyntaxNode& node : nodes) {
    const std::string_view type = kTypes[static_cast<int>(node.kind)];
    Names flags;
    if (node.optional) flags.emplace_back("optional");
    if (node.multiple) flags.emplace_back("multiple");

    reply.Map(4);
    reply.Field("name").Bulk(node.word.empty() ? type : std::string_view(ToLower(node.word)));
    reply.Field("type").Bulk(type);
    WriteNames(reply.Field("flags"), flags);
    if (node.parts.empty()) {
      reply.Field(node.kind == SyntaxNode::Kind::kToken ? "token" : "display_text").Bulk(node.word);
    } else {
      WriteArguments(reply.Field("arguments"), node.parts);
    }
  }
}

}  // namespace

void WriteKeyFlags(resp::Writer& reply, acl::Access access) {
  switch (access) {
    case acl::Access::kAny:
      return WriteNames(reply, {"RO"});
    case acl::Access::kRead:
      return WriteNames(reply, {"RO", "access"});
    case acl::Access::kWrite:
      return WriteNames(reply, {"RW", "update"});
    case acl::Access::kReadWrite:
      return WriteNames(reply, {"RW", "access", "update"});
  }
}

void WriteCommandInfo(resp::Writer& reply, const Command& command) {
  KeySpec keys = command.keys;
  if (command.find_keys != nullptr) keys = {keys.first, keys.first, 1, keys.access};
  const KeySpec fixed = keys.counted() ? KeySpec{} : keys;
  reply.Array(10);
  reply.Bulk(command.name);
  reply.Integer(command.arity);
  WriteNames(reply, FlagNames(command));
  for (const int position : {fixed.first, fixed.last, fixed.step}) reply.Integer(position);
  WriteNames(reply, acl::CategoryNames(command.acl), "@");
  reply.Set(0);  // Tips.
  WriteKeySpecs(reply, keys);
  reply.Array(command.subcommands.size());
  for (const Command& subcommand : command.subcommands) WriteCommandInfo(reply, subcommand);
}

void WriteCommandDocs(resp::Writer& reply, const Command& command) {
  const bool has_arguments = !command.syntax.empty();
  const bool has_subcommands = !command.subcommands.empty();
  reply.Field(command.name).Map(2 + (has_arguments ? 1 : 0) + (has_subcommands ? 1 : 0));
  reply.Field("summary").Bulk(command.summary);
  reply.Field("group").Bulk(command.group);
  if (has_arguments) WriteArguments(reply.Field("arguments"), ParseSyntax(command.syntax));
  if (!has_subcommands) return;
  reply.Field("subcommands").Map(command.subcommands.size());
  for (const Command& subcommand : command.subcommands) WriteCommandDocs(reply, subcommand);
}

}  // namespace footfall::commands
