#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "integration/harness/system.h"

namespace footfall::test {

// A program that is killed with this object. The kernel also kills it when the thread that started
// it ends, so it cannot outlive a test that crashes.
class ChildProcess {
 public:
  // A program name without a slash is looked up in PATH.
  explicit ChildProcess(std::vector<std::string> argv, const std::string& input_file = "/dev/null");
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }
  bool Running();
  void Signal(int signal);

  // The exit status, or minus the signal that ended it.
  int Wait();

  // Standard output and standard error, so far.
  std::string Output() const;

 private:
  Descriptor output_;
  pid_t id_;
  std::optional<int> status_;  // Once this is set, `id_` may be another process's.
};

// The path of a program in PATH. A name with a slash is a path already.
std::string FindProgram(const std::string& name);

}  // namespace footfall::test
