#include "server/cluster/role_file.h"

#include <filesystem>
#include <string>

#include "base/io/replace_file.h"
#include "server/config/redis_file.h"
#include "server/config/text_file.h"

namespace footfall::cluster {
namespace {

std::filesystem::path RolePath(const config::Settings& settings) {
  return std::filesystem::path(settings.dir) / "cluster-role";
}

}  // namespace

absl::Status SaveRole(io::FileSystem& files, const config::Settings& settings) {
  const std::string line = WithRedisSetting("", *config::FindSetting("replicaof"), settings);
  return io::ReplaceFile(files, RolePath(settings),
                         [&](io::Sink& file) { return file.Write(line); });
}

absl::StatusOr<std::optional<config::Address>> FirstPrimary(const Topology& topology,
                                                            const config::Settings& settings) {
  config::Draft draft;
  std::optional<config::Address>& primary = draft.settings().replicaof;
  primary = settings.replicaof;
  const std::shared_ptr<const Layout> layout = topology.layout();
  if (const std::optional<NodeIndex> self = layout->self; !primary && self && self->node > 0)
    primary = layout->map().groups()[self->group].nodes.front().address;

  const std::filesystem::path path = RolePath(settings);
  std::error_code error;
  if (!exists(path, error) && !error) return primary;
  const absl::StatusOr<std::string> text = config::ReadTextFile(path);
  if (!text.ok()) return text.status();
  FOOTFALL_RETURN_IF_ERROR(ApplyRedisFile(*text, path, draft));
  return primary;
}

}  // namespace footfall::cluster
