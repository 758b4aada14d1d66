#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "server/acl/category.h"

namespace footfall::acl {

struct CommandInfo {
  std::string name;  // In lower case: "get", "client", "client|list".
  Categories categories = 0;
};

// The commands that the server has. A command's index is its id.
using Catalog = std::vector<CommandInfo>;
inline constexpr std::size_t kMaxCommands = 512;

// Whether `name` is `command` or one of its subcommands.
bool IsPartOf(std::string_view name, std::string_view command);

bool HasCommand(const Catalog& catalog, std::string_view name);
bool HasSubcommands(const Catalog& catalog, std::string_view command);

}  // namespace footfall::acl
