#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/acl/catalog.h"

namespace footfall::acl {

// Which commands a user may run, and the rules that made it so. At first, none.
class CommandRules {
 public:
  // `rule` is + or - and then @CATEGORY, COMMAND, COMMAND|SUBCOMMAND or COMMAND|FIRST-ARGUMENT.
  absl::Status Apply(std::string_view rule, const Catalog& catalog);

  bool AllowsAll() const { return allowed_.all() && exceptions_.empty(); }
  bool Allows(int command_id, std::string_view first_argument) const {
    return allowed_[command_id] !=
           (!exceptions_.empty() && IsException(command_id, first_argument));
  }

  // "+@all" or "-@all", and then the rules that no later one has replaced.
  std::string Describe() const;

 private:
  // A call for which the opposite of its command's bit holds.
  struct Exception {
    int command_id;
    std::string first_argument;
  };

  absl::Status ApplyToCategory(bool allow, std::string_view name, const Catalog& catalog);
  absl::Status ApplyToCommand(bool allow, std::string_view name, const Catalog& catalog);
  absl::Status ApplyToPart(bool allow, std::string_view name, const Catalog& catalog);
  void Set(int command_id, bool allow);
  bool IsException(int command_id, std::string_view first_argument) const;

  std::bitset<kMaxCommands> allowed_;
  std::vector<Exception> exceptions_;
  bool starts_from_all_ = false;
  std::vector<std::string> rules_;
};

}  // namespace footfall::acl
