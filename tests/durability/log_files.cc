#include "durability/log_files.h"

#include <sstream>
#include <stdexcept>
#include <string>

namespace footfall::test {
namespace {

std::filesystem::path LogDirectory(const ServerProcess& server) {
  return server.directory() / "appendonlydir";
}

}  // namespace

StoredFiles ReadStoredFiles(const ServerProcess& server) {
  StoredFiles files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(server.directory())) {
    // The link is the name under which Redis is run.
    if (entry.is_symlink() || entry.is_directory()) continue;
    files[entry.path().lexically_relative(server.directory())] = ReadFile(entry.path());
  }
  return files;
}

void WriteStoredFiles(const ServerProcess& server, const StoredFiles& files) {
  std::filesystem::remove_all(LogDirectory(server));
  std::filesystem::create_directory(LogDirectory(server));
  for (const auto& [path, bytes] : files) WriteFile(server.directory() / path, bytes);
}

std::vector<std::filesystem::path> ChangeFiles(const ServerProcess& server) {
  std::vector<std::filesystem::path> files;
  std::istringstream manifest(ReadFile(LogDirectory(server) / "appendonly.aof.manifest"));
  for (std::string line; std::getline(manifest, line);) {
    if (line.find(" type i") == std::string::npos) continue;
    files.push_back(LogDirectory(server) / Split(line).at(1));
  }
  return files;
}

void AwaitRewrite(Client& client) {
  WaitUntil("the rewrite ends", [&] {
    const Reply info = client.Run("INFO persistence");
    return InfoField(info, "aof_rewrite_in_progress") == "0" &&
           InfoField(info, "aof_rewrite_scheduled") == "0";
  });
  if (client.Info("aof_last_bgrewrite_status") != "ok")
    throw std::runtime_error("a rewrite failed");
}

void Rewrite(Client& client) {
  const Reply reply = client.Run("BGREWRITEAOF");
  if (reply.type != '+') throw std::runtime_error("BGREWRITEAOF answered " + reply.text);
  AwaitRewrite(client);
}

}  // namespace footfall::test
