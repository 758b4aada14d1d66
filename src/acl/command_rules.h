#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "acl/catalog.h"
#include "base/status.h"

namespace footfall::acl {

// Which commands a user may run, and the rules that made it so. At first, none.
class CommandRules {
 public:
  // `rule` is + or - and then @CATEGORY, COMMAND, COMMAND|SUBCOMMAND or COMMAND|FIRST-ARGUMENT.
  absl::Status Apply(std::string_view rule, const Catalog& catalog);

  bool AllowsAll() const { return allowed_.all(); }
  bool Allows(int command_id) const { return allowed_[command_id]; }
  bool AllowsFirstArgument(int command_id, std::string_view argument) const;

  // "+@all" or "-@all", and then the rules that no later one has replaced.
  std::string Describe() const;

 private:
  struct FirstArgument {
    int command_id;
    std::string argument;
  };

  absl::Status ApplyToCategory(bool allow, std::string_view name, const Catalog& catalog);
  absl::Status ApplyToCommand(bool allow, std::string_view name, const Catalog& catalog);
  absl::Status ApplyToPart(bool allow, std::string_view name, const Catalog& catalog);
  void Set(int command_id, bool allow);

  std::bitset<kMaxCommands> allowed_;
  std::vector<FirstArgument> first_arguments_;
  bool starts_from_all_ = false;
  std::vector<std::string> rules_;
};

}  // namespace footfall::acl
