#include "integration/harness/server_process.h"

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "support/paths.h"

namespace footfall::test {
namespace {

bool HasPrinted(const ChildProcess& child, std::string_view text) {
  return child.Output().find(text) != std::string::npos;
}

// Redis is one program, which looks at its own name to know what to be.
std::filesystem::path LinkToRedis(const std::filesystem::path& directory) {
  const char* chosen = secure_getenv("FOOTFALL_REDIS_SERVER");
  std::filesystem::path link = directory / "redis-server";
  std::filesystem::create_symlink(FindProgram(chosen ? chosen : "redis-check-rdb"), link);
  return link;
}

}  // namespace

ServerProcess::~ServerProcess() {
  try {
    if (child_) Stop();
  } catch (const std::exception& failure) {
    ADD_FAILURE() << failure.what() << ". The server printed:\n" << child_->Output();
  }
}

void ServerProcess::Start(const Words& flags) {
  flags_ = flags;
  // The reservation does not cover ::1, nor stop a program that asks for the port by number.
  for (int retries = 5; !Launch(flags); --retries) {
    const bool port_taken = HasPrinted(*child_, "Address already in use");
    const std::string output = ExpectExit(EXIT_FAILURE);
    if (!port_taken || retries == 0) throw std::runtime_error("the start failed:\n" + output);
    port_ = ReservedPort();
  }
}

std::string ServerProcess::FailToStart(const Words& flags) {
  if (Launch(flags)) throw std::runtime_error("the server started:\n" + child_->Output());
  return ExpectExit(EXIT_FAILURE);
}

void ServerProcess::KillWhileStarting(const Words& flags, std::chrono::nanoseconds delay) {
  Spawn(flags);
  std::this_thread::sleep_for(delay);
  Kill();
}

void ServerProcess::Restart() {
  Stop();
  Start(flags_);
}

void ServerProcess::Stop() {
  process().Signal(SIGTERM);
  AwaitExit();
}

void ServerProcess::Kill() {
  process().Signal(SIGKILL);
  ExpectExit(-SIGKILL);
}

void ServerProcess::AwaitExit() { ExpectExit(EXIT_SUCCESS); }

void ServerProcess::AwaitOutput(std::string_view text) {
  WaitUntil(std::string("the server prints ").append(text),
            [&] { return HasPrinted(process(), text); });
}

void ServerProcess::Spawn(const Words& flags) {
  if (child_) throw std::logic_error("the server is started already");
  Words argv = command_;
  argv.insert(argv.end(), {"--port", std::to_string(port()), "--dir", directory(), "--save", ""});
  argv.insert(argv.end(), flags.begin(), flags.end());
  child_.emplace(std::move(argv));
}

// Readiness is read from the output, since whatever answers on the port might be another server.
bool ServerProcess::Launch(const Words& flags) {
  Spawn(flags);
  WaitUntil("the server is ready",
            [&] { return !child_->Running() || HasPrinted(*child_, ready_message_); });
  return child_->Running();
}

std::string ServerProcess::ExpectExit(int status) {
  const int actual = process().Wait();
  std::string output = child_->Output();
  child_.reset();
  // A report does not show in the status of a server that is killed or fails to start.
  if (actual != status || output.find("Sanitizer") != std::string::npos ||
      output.find("runtime error:") != std::string::npos) {
    ADD_FAILURE() << "Expected status " << status << " and no sanitizer's report. " << command_[0]
                  << " ended with " << actual << " and printed:\n"
                  << output;
  }
  return output;
}

FootfallProcess::FootfallProcess() : ServerProcess(" is ready on ") {
  // A fixed number of threads makes a test the same on every machine. As with the Redis of
  // these tests, there is no log unless a test asks for one.
  command_ = {ProgramPath(), "--threads", "2", "--appendonly", "no"};
}

RedisProcess::RedisProcess() : ServerProcess("Ready to accept connections") {
  // Redis acts on SIGTERM at its next tick, so quick ticks make for quick tests.
  command_ = {LinkToRedis(directory()), "--bind", "127.0.0.1", "--hz", "100"};
}

SentinelProcess::SentinelProcess() : ServerProcess("Sentinel ID is") {
  const std::filesystem::path state = directory() / "sentinel.conf";
  std::ofstream(state).close();
  command_ = {LinkToRedis(directory()), state, "--sentinel", "--bind", "127.0.0.1"};
}

}  // namespace footfall::test
