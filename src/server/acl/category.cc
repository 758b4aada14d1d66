#include "server/acl/category.h"

#include <cstddef>

#include "base/text.h"

namespace footfall::acl {
namespace {

// In the order of their bits.
constexpr std::string_view kCategoryNames[] = {
    "keyspace",  "read",       "write",       "set",      "sortedset",   "list",
    "hash",      "string",     "array",       "bitmap",   "hyperloglog", "geo",
    "stream",    "pubsub",     "admin",       "fast",     "slow",        "blocking",
    "dangerous", "connection", "transaction", "scripting"};

constexpr std::string_view kModuleCategoryNames[] = {"bloom",  "cms",     "cuckoo",     "json",
                                                     "search", "tdigest", "timeseries", "topk"};

}  // namespace

std::vector<std::string_view> CategoryNames(Categories categories) {
  std::vector<std::string_view> names;
  for (std::size_t bit = 0; bit < std::size(kCategoryNames); ++bit) {
    if (((categories >> bit) & 1) != 0) names.push_back(kCategoryNames[bit]);
  }
  return names;
}

std::optional<Categories> FindCategory(std::string_view name) {
  for (std::size_t bit = 0; bit < std::size(kCategoryNames); ++bit) {
    if (EqualsIgnoringCase(name, kCategoryNames[bit])) return Categories{1} << bit;
  }
  for (const std::string_view module : kModuleCategoryNames) {
    if (EqualsIgnoringCase(name, module)) return Categories{0};
  }
  return {};
}

}  // namespace footfall::acl
