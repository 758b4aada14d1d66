#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "server/acl/declarations.h"
#include "server/acl/log.h"
#include "server/acl/user.h"

namespace footfall::acl {

// The server's users, of whom "default" is always one. Thread-safe. A change publishes a new User,
// and one that fails changes nothing. No error holds a password or a hash.
class Users {
 public:
  struct Options {
    std::string requirepass;
    std::vector<std::string> user_lines;  // Such as "ann on >pw ~uv:* +@hyperloglog".
    std::filesystem::path acl_file;       // Excludes `user_lines`.
    bool all_channels_by_default = false;
  };

  // Unless it is declared, the default user may do everything. Redis ignores `requirepass` beside
  // an ACL file or a declared default user, which can leave a server open. Here it replaces
  // "nopass", and it is an error if the default user is on and would not accept it.
  static absl::StatusOr<std::unique_ptr<Users>> Create(Catalog catalog, const Options& options,
                                                       io::FileSystem& file_system);

  // Rises with every change, so that sessions know when to look their user up again. Never 0.
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // Null if there is none.
  std::shared_ptr<const User> Find(std::string_view name) const;

  // Null if the user is unknown or off, or the password is wrong.
  std::shared_ptr<const User> Authenticate(std::string_view name, std::string_view password) const;

  // In order of name.
  std::vector<std::shared_ptr<const User>> All() const;

  // Creates the user if need be.
  absl::Status Set(std::string_view name, std::span<const std::string_view> rules);

  // Returns how many of them there were.
  absl::StatusOr<int> Delete(std::span<const std::string_view> names);

  // Replaces the default user's passwords. Empty means "nopass".
  void SetDefaultPassword(std::string_view password);
  void SetAllChannelsByDefault(bool all);

  // Load replaces all users with those of the ACL file, and Save does the reverse, atomically.
  // Save refuses to write what Load would refuse to read.
  absl::Status Load();
  absl::Status Save() const;

  Log& log() { return log_; }

 private:
  Users(Catalog catalog, const Options& options, io::FileSystem& file_system);

  absl::Status CheckHasFile() const;
  bool ContradictsRequirepass(const User& user) const;  // Needs `mutex_`.
  absl::Status ReplaceAll(absl::StatusOr<UserMap> declared);
  void Publish(User user);  // Needs `mutex_`.

  io::FileSystem& file_system_;
  const std::filesystem::path file_;
  mutable std::mutex file_mutex_;  // Taken before `mutex_`, which is never held for I/O.

  mutable std::mutex mutex_;
  RuleContext context_;
  std::string required_hash_;  // That of `requirepass`, or empty.
  UserMap users_;
  std::uint64_t last_serial_ = 0;

  std::atomic<std::uint64_t> version_ = 0;
  Log log_;
};

}  // namespace footfall::acl
