#include "server/acl/users.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "server/acl/password.h"

namespace footfall::acl {
namespace {

std::string HashUnlessEmpty(std::string_view password) {
  return password.empty() ? "" : HashPassword(password);
}

User OpenDefaultUser(const RuleContext& context) {
  User user(kDefaultUser, context);
  for (const char* rule : {"on", "nopass", "~*", "&*", "+@all"}) {
    FOOTFALL_CHECK(user.Apply(rule, context).ok());
  }
  return user;
}

void ReplacePasswords(User& user, const std::string& hash, const RuleContext& context) {
  FOOTFALL_CHECK(user.Apply("nopass", context).ok());
  if (!hash.empty()) FOOTFALL_CHECK(user.Apply('#' + hash, context).ok());
}

}  // namespace

Users::Users(Catalog catalog, const Options& options, io::FileSystem& file_system)
    : file_system_(file_system),
      file_(options.acl_file),
      context_{std::move(catalog), options.all_channels_by_default},
      required_hash_(HashUnlessEmpty(options.requirepass)) {
  FOOTFALL_CHECK(context_.catalog.size() <= kMaxCommands);
}

absl::StatusOr<std::unique_ptr<Users>> Users::Create(Catalog catalog, const Options& options,
                                                     io::FileSystem& file_system) {
  std::unique_ptr<Users> users(new Users(std::move(catalog), options, file_system));
  if (options.acl_file.empty()) {
    FOOTFALL_RETURN_IF_ERROR(
        users->ReplaceAll(ParseUserLines(options.user_lines, users->context_)));
  } else if (options.user_lines.empty()) {
    FOOTFALL_RETURN_IF_ERROR(users->Load());
  } else {
    return Error("users are declared in the configuration, and aclfile is set; use only one");
  }
  return users;
}

std::shared_ptr<const User> Users::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = users_.find(name);
  return found == users_.end() ? nullptr : found->second;
}

std::shared_ptr<const User> Users::Authenticate(std::string_view name,
                                                std::string_view password) const {
  // Hash first, so that an unknown name takes about as long as a wrong password.
  const std::string hash = HashPassword(password);
  std::shared_ptr<const User> user = Find(name);
  return user && user->enabled() && user->AcceptsPasswordHash(hash) ? user : nullptr;
}

std::vector<std::shared_ptr<const User>> Users::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const User>> all;
  all.reserve(users_.size());
  for (const auto& [name, user] : users_) all.push_back(user);
  return all;
}

absl::Status Users::Set(std::string_view name, std::span<const std::string_view> rules) {
  FOOTFALL_RETURN_IF_ERROR(CheckUserName(name));
  const std::lock_guard lock(mutex_);
  const auto found = users_.find(name);
  User user = found == users_.end() ? User(name, context_) : *found->second;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (const absl::Status status = user.Apply(rules[i], context_); !status.ok()) {
      const std::string shown = IsSafeToShow(rules[i], i > 0 ? rules[i - 1] : "")
                                    ? fmt::format("'{}'", rules[i])
                                    : fmt::format("number {}", i + 1);
      return Error("Error in ACL SETUSER modifier {}: {}", shown, Message(status));
    }
  }
  Publish(std::move(user));
  return absl::OkStatus();
}

absl::StatusOr<int> Users::Delete(std::span<const std::string_view> names) {
  if (std::ranges::find(names, kDefaultUser) != names.end()) {
    return Error("The 'default' user cannot be removed");
  }
  const std::lock_guard lock(mutex_);
  int deleted = 0;
  for (const std::string_view name : names) {
    deleted += static_cast<int>(users_.erase(std::string(name)));
  }
  ++version_;
  return deleted;
}

void Users::SetDefaultPassword(std::string_view password) {
  const std::lock_guard lock(mutex_);
  required_hash_ = HashUnlessEmpty(password);
  User user = *users_.find(kDefaultUser)->second;
  ReplacePasswords(user, required_hash_, context_);
  Publish(std::move(user));
}

void Users::SetAllChannelsByDefault(bool all) {
  const std::lock_guard lock(mutex_);
  context_.all_channels_by_default = all;
}

absl::Status Users::Load() {
  FOOTFALL_RETURN_IF_ERROR(CheckHasFile());
  const std::lock_guard file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  const RuleContext context = context_;
  lock.unlock();
  return ReplaceAll(ReadUserFile(file_system_, file_, context));
}

absl::Status Users::Save() const {
  FOOTFALL_RETURN_IF_ERROR(CheckHasFile());
  const std::lock_guard file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  if (ContradictsRequirepass(*users_.find(kDefaultUser)->second)) {
    return Error(
        "The user 'default' no longer accepts the password that requirepass gives, so the file "
        "would not load. Give requirepass the new password, both with CONFIG SET and in the "
        "configuration, and save again");
  }
  UserMap users = users_;
  lock.unlock();
  return WriteUserFile(file_system_, file_, std::move(users));
}

absl::Status Users::CheckHasFile() const {
  if (!file_.empty()) return absl::OkStatus();
  return Error("This instance is not configured to use an ACL file. Set aclfile and restart it.");
}

bool Users::ContradictsRequirepass(const User& user) const {
  return user.enabled() && !required_hash_.empty() && !user.AcceptsPasswordHash(required_hash_);
}

absl::Status Users::ReplaceAll(absl::StatusOr<UserMap> declared) {
  if (!declared.ok()) return declared.status();
  const std::lock_guard lock(mutex_);
  const auto found = declared->find(kDefaultUser);
  User user = found == declared->end() ? OpenDefaultUser(context_) : *found->second;
  if (!user.has_password()) ReplacePasswords(user, required_hash_, context_);

  // Adding the password instead could bring back one that the operator has revoked.
  if (ContradictsRequirepass(user)) {
    return Error(
        "{} declares the user 'default' without the password that requirepass gives; make them "
        "agree, or remove requirepass",
        file_.empty() ? "the configuration" : file_.string());
  }
  std::erase_if(users_, [&](const auto& entry) {
    return entry.first != kDefaultUser && !declared->contains(entry.first);
  });
  for (const auto& [name, other] : *declared) {
    if (name != kDefaultUser) Publish(*other);
  }
  Publish(std::move(user));
  return absl::OkStatus();
}

void Users::Publish(User user) {
  std::shared_ptr<const User>& published = users_[user.name()];
  user.set_serial(published ? published->serial() : ++last_serial_);
  published = std::make_shared<const User>(std::move(user));
  ++version_;
}

}  // namespace footfall::acl
