#include "server/acl/catalog.h"

#include <algorithm>

namespace footfall::acl {

bool IsPartOf(std::string_view name, std::string_view command) {
  return name.starts_with(command) &&
         (name.size() == command.size() || name[command.size()] == '|');
}

bool HasCommand(const Catalog& catalog, std::string_view name) {
  return std::ranges::any_of(catalog, [&](const CommandInfo& info) { return info.name == name; });
}

bool HasSubcommands(const Catalog& catalog, std::string_view command) {
  return std::ranges::any_of(catalog, [&](const CommandInfo& info) {
    return info.name != command && IsPartOf(info.name, command);
  });
}

}  // namespace footfall::acl
