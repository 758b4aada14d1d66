#include "durability/contents.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/text.h"

namespace footfall::test {
namespace {

std::string WithoutCachedCount(std::string bytes) {
  constexpr std::size_t kOffset = 8;
  constexpr std::size_t kSize = 8;
  if (bytes.starts_with("HYLL") && bytes.size() >= kOffset + kSize) {
    bytes.replace(kOffset, kSize, kSize, '\0');
  }
  return bytes;
}

std::string DescribeValue(const Contents& contents, const StoredKey& key) {
  const auto found = contents.find(key);
  if (found == contents.end()) return "nothing";
  const auto& [bytes, deadline_ms] = found->second;
  return fmt::format("{} ({} bytes, deadline {})", Quoted(bytes, 40), bytes.size(), deadline_ms);
}

}  // namespace

Contents ReadContents(Client client) {
  Contents contents;
  for (int database = 0; client.Call({"SELECT", std::to_string(database)}) == Ok(); ++database) {
    Words names = client.Run("KEYS *").strings();
    // Redis lists the reserved keys, and Footfall does not.
    std::erase_if(names, [](const std::string& name) { return name.starts_with("__footfall:"); });
    std::vector<Words> questions;
    for (const std::string& name : names) {
      questions.push_back({"GET", name});
      questions.push_back({"PEXPIRETIME", name});
    }
    const std::vector<Reply> replies = client.Pipeline(questions);
    for (std::size_t i = 0; i < names.size(); ++i) {
      contents[{database, names[i]}] = {WithoutCachedCount(replies[2 * i].text),
                                        replies[2 * i + 1].integer()};
    }
  }
  return contents;
}

absl::Status CompareContents(const Contents& expected, const Contents& actual) {
  constexpr std::size_t kShownKeys = 5;
  std::set<StoredKey> differing;
  for (const auto& [key, value] : expected) {
    if (!actual.contains(key) || actual.at(key) != value) differing.insert(key);
  }
  for (const auto& [key, value] : actual) {
    if (!expected.contains(key)) differing.insert(key);
  }
  if (differing.empty()) return absl::OkStatus();

  std::string details;
  std::size_t shown = 0;
  for (const StoredKey& key : differing) {
    if (++shown > kShownKeys) break;
    details += fmt::format("\n  {} in database {}: expected {}, found {}", Quoted(key.name),
                           key.database, DescribeValue(expected, key), DescribeValue(actual, key));
  }
  return Error("{} keys differ:{}", differing.size(), details);
}

}  // namespace footfall::test
