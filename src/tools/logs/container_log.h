// The wrappers in which container runtimes keep a program's output:
//
//   {"log":"TEXT\n","stream":"stdout","time":"..."}    Docker's json-file
//   2026-11-07T10:00:00.5Z stdout F TEXT               Kubernetes' CRI
//
// Both cut a long line into parts. Docker's lack the \n, and CRI's have P in place of F.
#pragma once

#include <array>
#include <string>

#include "tools/logs/line_splitter.h"

namespace footfall::importer {

class ContainerLog {
 public:
  // Takes the wrapper off line.text, if it has one. False for a part that does not end a line. The
  // text lasts until the next call.
  bool Unwrap(Line& line);

 private:
  std::string text_;
  std::array<std::string, 2> parts_;  // Of standard output and of standard error.
};

}  // namespace footfall::importer
