#include "server/failover/sentinel_record.h"

#include <string>
#include <vector>

#include "base/io/replace_file.h"
#include "base/numbers.h"
#include "base/words.h"
#include "server/config/text_file.h"

namespace footfall::failover {
namespace {

constexpr std::string_view kRecordName = "sentinel-state";

}  // namespace

absl::StatusOr<SentinelRecord> ReadSentinelRecord(io::FileSystem& files,
                                                  const std::filesystem::path& directory) {
  const std::filesystem::path path = directory / kRecordName;
  if (absl::IsNotFound(files.OpenForReading(path).status())) return SentinelRecord();
  const absl::StatusOr<std::string> text = config::ReadTextFile(path);
  if (!text.ok()) return text.status();

  const auto words = SplitWords(*text).value_or(std::vector<std::string>());
  const auto field = [&](std::size_t at, std::string_view name) {
    return at + 1 < words.size() && words[at] == name ? ParseInteger(words[at + 1]).value_or(-1)
                                                      : -1;
  };
  const SentinelRecord record{field(0, "sentinels"), field(2, "led-at-epoch"),
                              field(4, "current-epoch")};
  if (record.sentinels > 0 && record.led_at_epoch >= 0 && record.current_epoch >= 0) return record;
  return Error("{} is damaged", path.string());
}

absl::Status WriteSentinelRecord(io::FileSystem& files, const std::filesystem::path& directory,
                                 const SentinelRecord& record) {
  if (record.sentinels == 0) return files.Remove(directory / kRecordName);
  return io::ReplaceFile(files, directory / kRecordName, [&](io::Sink& file) {
    return file.Write(fmt::format("sentinels {} led-at-epoch {} current-epoch {}\n",
                                  record.sentinels, record.led_at_epoch, record.current_epoch));
  });
}

}  // namespace footfall::failover
