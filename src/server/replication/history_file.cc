#include "server/replication/history_file.h"

#include <filesystem>

#include <spdlog/spdlog.h>

#include "base/io/replace_file.h"
#include "server/config/text_file.h"

namespace footfall::replication {
namespace {

std::filesystem::path HistoryPath(const LocalServer& server) {
  return std::filesystem::path(server.settings.Get()->dir) / "primary-history";
}

}  // namespace

std::string RecallHistoryId(const LocalServer& server) {
  const std::string line = config::ReadTextFile(HistoryPath(server)).value_or("");
  return line.substr(0, line.find('\n'));
}

void StoreHistoryId(const LocalServer& server, const std::string& id) {
  if (id == RecallHistoryId(server)) return;
  const absl::Status status =
      io::ReplaceFile(server.persistence.files(), HistoryPath(server),
                      [&](io::Sink& file) { return file.Write(id + '\n'); });
  if (!status.ok()) spdlog::warn("Cannot note which primary this is: {}", Message(status));
}

}  // namespace footfall::replication
