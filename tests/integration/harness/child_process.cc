#include "integration/harness/child_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace footfall::test {

ChildProcess::ChildProcess(std::vector<std::string> argv, const std::string& input_file)
    : output_(Checked(memfd_create("output", MFD_CLOEXEC), "memfd_create")) {
  // A file in memory never fills up, as a pipe would. Appending keeps threads' lines apart.
  Checked(fcntl(output_.get(), F_SETFL, O_APPEND), "fcntl");
  const Descriptor input(Checked(open(input_file.c_str(), O_RDONLY | O_CLOEXEC), "open"));
  argv[0] = FindProgram(argv[0]);
  std::vector<char*> pointers(argv.size() + 1);
  for (std::size_t i = 0; i < argv.size(); ++i) pointers[i] = argv[i].data();

  const pid_t parent = getpid();
  id_ = Checked(fork(), "fork");
  if (id_ != 0) return;

  // Another thread may have held the allocator's lock, so only system calls are safe here.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      dup2(input.get(), STDIN_FILENO) >= 0 && dup2(output_.get(), STDOUT_FILENO) >= 0 &&
      dup2(output_.get(), STDERR_FILENO) >= 0) {
    execv(pointers[0], pointers.data());
  }
  _exit(127);
}

ChildProcess::~ChildProcess() {
  if (status_) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool ChildProcess::Running() {
  int status = 0;
  if (!status_ && Checked(waitpid(id_, &status, WNOHANG), "waitpid") == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return !status_;
}

void ChildProcess::Signal(int signal) {
  if (!Running()) return;
  Checked(kill(id_, signal), "kill");
  // On a busy machine its threads may go on for a while, and answer what they should not.
  siginfo_t info{};
  if (signal == SIGSTOP) Checked(waitid(P_PID, id_, &info, WSTOPPED | WEXITED | WNOWAIT), "waitid");
}

int ChildProcess::Wait() {
  WaitUntil("the process exits", [&] { return !Running(); });
  return *status_;
}

std::string ChildProcess::Output() const {
  std::string text;
  std::array<char, 4096> block;
  while (true) {
    const auto offset = static_cast<off_t>(text.size());
    const ssize_t size = pread(output_.get(), block.data(), block.size(), offset);
    if (size <= 0) return text;
    text.append(block.data(), size);
  }
}

std::string FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return std::filesystem::absolute(name);
  const char* search_path = secure_getenv("PATH");
  std::istringstream directories(search_path != nullptr ? search_path : "/usr/bin");
  for (std::string directory; std::getline(directories, directory, ':');) {
    const auto path = std::filesystem::absolute(std::filesystem::path(directory) / name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw std::runtime_error(name + " is not in PATH; scripts/test installs what the tests need");
}

}  // namespace footfall::test
