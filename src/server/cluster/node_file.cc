#include "server/cluster/node_file.h"

#include <filesystem>
#include <string>

#include "base/io/replace_file.h"
#include "base/words.h"
#include "server/config/text_file.h"

namespace footfall::cluster {
namespace {

std::filesystem::path NodePath(const config::Settings& settings) {
  return std::filesystem::path(settings.dir) / "cluster-node";
}

}  // namespace

absl::Status SaveJoinedAddress(io::FileSystem& files, const config::Settings& settings,
                               const config::Address& address) {
  return io::ReplaceFile(files, NodePath(settings),
                         [&](io::Sink& file) { return file.Write(address.ToString() + '\n'); });
}

absl::StatusOr<std::optional<config::Address>> ReadJoinedAddress(const config::Settings& settings) {
  const std::filesystem::path path = NodePath(settings);
  if (std::error_code ignored; !exists(path, ignored)) return std::nullopt;
  const absl::StatusOr<std::string> text = config::ReadTextFile(path);
  if (!text.ok()) return text.status();
  const std::vector<std::string> words = SplitWords(*text).value_or(std::vector<std::string>());
  if (const auto address = words.size() == 1 ? config::Address::Parse(words[0]) : std::nullopt)
    return address;
  return Error("{} should hold this node's address, such as 10.0.0.5:6379", path.string());
}

}  // namespace footfall::cluster
