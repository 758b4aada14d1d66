#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/io/posix_file_system.h"
#include "base/words.h"
#include "server/acl/users.h"
#include "support/temp_directory.h"

namespace footfall::acl {

using Names = std::vector<std::string>;
using testing::HasSubstr;

// The SHA-256 of "abc", from FIPS 180-2.
inline const std::string kHashOfAbc =
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

// Users of a server with a few commands. Its helpers return the error, or "" for none.
class AclFixture : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(Start({}), ""); }

  std::string Start(const Users::Options& options) {
    auto users = Users::Create(catalog_, options, file_system_);
    if (!users.ok()) return std::string(Message(users.status()));
    users_ = *std::move(users);
    return "";
  }

  // ACL SETUSER.
  std::string Set(std::string_view name, std::string_view rules) {
    const Names words = *SplitWords(rules);
    const std::vector<std::string_view> views(words.begin(), words.end());
    return std::string(Message(users_->Set(name, views)));
  }

  // A new user with these rules, which must be valid.
  User With(std::string_view rules) {
    EXPECT_EQ(Set("u", "reset " + std::string(rules)), "");
    return *users_->Find("u");
  }

  Names Runnable(const User& user) const {
    Names names;
    for (const CommandInfo& command : catalog_) {
      if (user.MayRun(Id(command.name))) names.push_back(command.name);
    }
    return names;
  }

  int Id(std::string_view command) const {
    return static_cast<int>(std::ranges::find(catalog_, command, &CommandInfo::name) -
                            catalog_.begin());
  }

  Names List() const {
    Names lines;
    for (const auto& user : users_->All()) lines.push_back(user->Describe());
    return lines;
  }

  bool LogsIn(std::string_view name, std::string_view password) const {
    return users_->Authenticate(name, password) != nullptr;
  }

  Users& users() { return *users_; }

 private:
  const Catalog catalog_ = {
      {"get", kRead | kString}, {"getex", kWrite | kString}, {"pfadd", kWrite | kHyperLogLog},
      {"client", kSlow},        {"client|id", kConnection},  {"client|list", kAdmin},
      {"select", kConnection},  {"memory", kSlow},
  };
  io::PosixFileSystem file_system_;
  std::unique_ptr<Users> users_;
};

}  // namespace footfall::acl
