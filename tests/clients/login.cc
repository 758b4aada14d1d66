#include "clients/login.h"

#include <ostream>

namespace footfall::test {

Words Login::ServerFlags() const {
  if (user.empty()) return {"--requirepass", std::string(password)};
  return {"--user", "default off", "--user",
          std::string(user) + " on ~* &* +@all >" + std::string(password)};
}

std::string Login::Url(int port) const {
  std::string url = "redis://";
  if (!password.empty()) url.append(user).append(":").append(password).append("@");
  return url + "127.0.0.1:" + std::to_string(port);
}

std::ostream& operator<<(std::ostream& out, const Login& login) { return out << login.name; }

}  // namespace footfall::test
