#include "server/acl/key_rights.h"

#include <algorithm>

#include "base/text.h"

namespace footfall::acl {

std::string DescribeKeyRights(const User& user) {
  return user.name() + ' ' + user.keys().Describe();
}

absl::StatusOr<std::shared_ptr<const User>> UserWithKeyRights(std::string_view text) {
  const auto take_word = [&text] {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
  };
  const RuleContext context{.all_channels_by_default = true};
  const std::string_view name = take_word();
  FOOTFALL_RETURN_IF_ERROR(CheckUserName(name));
  const auto user = std::make_shared<User>(name, context);
  FOOTFALL_RETURN_IF_ERROR(user->Apply("allcommands", context));
  while (!text.empty()) {
    const std::string_view rule = take_word();
    if (rule.find_first_of("~%") != 0) return Error("{} is not a pattern of keys", Quoted(rule));
    FOOTFALL_RETURN_IF_ERROR(user->Apply(rule, context));
  }
  return std::shared_ptr<const User>(user);
}

}  // namespace footfall::acl
