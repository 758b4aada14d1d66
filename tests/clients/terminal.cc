#include "clients/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include <gtest/gtest.h>

namespace footfall::test {

Terminal::Terminal(const Words& command)
    : master_(Checked(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "posix_openpt")) {
  Checked(unlockpt(master_.get()), "unlockpt");
  const winsize size{.ws_row = 50, .ws_col = 200};
  Checked(ioctl(master_.get(), TIOCSWINSZ, &size), "ioctl");
  std::array<char, 64> device{};
  Checked(-ptsname_r(master_.get(), device.data(), device.size()), "ptsname_r");

  Words argv = {"sh", "-c", R"(TERM=xterm exec "$@" <>"$0" >&0 2>&0)", device.data()};
  argv.insert(argv.end(), command.begin(), command.end());
  program_.emplace(std::move(argv));
}

void Terminal::Type(std::string_view keys) {
  if (write(master_.get(), keys.data(), keys.size()) != std::ssize(keys)) {
    throw std::runtime_error("the terminal did not take the keys");
  }
}

std::string Terminal::ReadThrough(std::string_view text) try {
  while (unread_.find(text) == std::string::npos) {
    WaitFor(master_, POLLIN);
    std::array<char, 4096> block;
    const auto size = static_cast<int>(read(master_.get(), block.data(), block.size()));
    unread_.append(block.data(), Checked(size, "read"));
  }
  std::string output = unread_.substr(0, unread_.find(text) + text.size());
  unread_.erase(0, output.size());
  return output;
} catch (const std::exception&) {
  ADD_FAILURE() << "Expected \"" << text << "\" after " << testing::PrintToString(unread_);
  throw;
}

}  // namespace footfall::test
