#pragma once

#include <array>
#include <iosfwd>
#include <string>
#include <string_view>

#include "support/reply.h"

namespace footfall::test {

// A way for a server to admit its clients. What is not needed is empty.
struct Login {
  std::string_view name;
  std::string_view user;
  std::string_view password;

  // Those of a server that admits clients in no other way.
  Words ServerFlags() const;
  std::string Url(int port) const;
};

std::ostream& operator<<(std::ostream& out, const Login& login);

inline constexpr std::array kLogins = {
    Login{.name = "NoPassword"},
    Login{.name = "Password", .password = "sesame"},
    Login{.name = "User", .user = "counter", .password = "sesame"},
};

// Users of docs/security.md, which a Deployment has.
inline constexpr Login kWriter{.name = "Writer", .user = "writer", .password = "WRITER-PASSWORD"};
inline constexpr Login kReader{.name = "Reader", .user = "reader", .password = "READER-PASSWORD"};

}  // namespace footfall::test
