// One JSON object a line. A field is a key, or a path such as request.headers.User-Agent.
#include <charconv>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tools/logs/json_object.h"
#include "tools/logs/parser.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

class JsonParser final : public Parser, private JsonVisitor {
 public:
  explicit JsonParser(const Schema& schema)
      : schema_(schema), found_(schema.size()), spelled_(schema.size()) {
    for (std::size_t slot = 0; slot < schema.size(); ++slot) {
      for (std::size_t rank = 0; const Schema::Name& name : schema.names(slot)) {
        uses_[name.plain].push_back({slot, rank++, name.text});
      }
    }
  }

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    line = Trim(line);
    if (line.empty() || line.starts_with('#')) return Parsed::kNothing;
    record_ = &record;
    ranks_.assign(schema_.size(), std::numeric_limits<std::size_t>::max());
    values_read_ = 0;
    if (!WalkJsonObject(line, path_, *this)) {
      return Error("{} is not one whole JSON object", Quoted(line));
    }
    if (first_paths_.empty()) {
      for (const Key& key : std::span(keys_).first(values_read_)) first_paths_.push_back(key.path);
    }
    return Parsed::kRecord;
  }

  absl::Status Finish() const override {
    if (first_paths_.empty()) return absl::OkStatus();
    return schema_.Check(found_,
                         std::vector<std::string_view>(first_paths_.begin(), first_paths_.end()));
  }

  std::string_view format_name() const override { return "JSON Lines"; }
  bool omits_fields() const override { return true; }

 private:
  struct Use {
    std::size_t slot;
    std::size_t rank;  // Among the slot's names.
    std::string_view name;
  };
  struct Key {
    std::string path;
    std::span<const Use> uses;
  };

  // Lines tend to have the same keys in the same order, so each place remembers its last.
  std::span<const Use> UsesOf(std::string_view path) {
    constexpr std::size_t kMaxKeys = 200;
    if (values_read_ < kMaxKeys && ++values_read_ > keys_.size()) keys_.emplace_back();
    Key& key = keys_[values_read_ - 1];
    if (key.path == path) return key.uses;
    key.path = path;
    plain_.clear();
    if (path.find('\\') == std::string_view::npos) {
      AppendPlainName(plain_, path);
    } else {
      AppendUnescapedJson(plain_, path);
      plain_ = PlainName(plain_);
    }
    const auto found = uses_.find(plain_);
    return key.uses = found == uses_.end() ? std::span<const Use>() : found->second;
  }

  void Value(std::string_view path, std::string_view text, bool is_string) override {
    for (const Use& use : UsesOf(path)) {
      const std::size_t rank = 2 * use.rank + (use.name == path ? 0 : 1);
      if (rank >= ranks_[use.slot]) continue;
      ranks_[use.slot] = rank;
      found_[use.slot] = true;
      std::string& space = spelled_[use.slot];
      record_->Set(use.slot, use.name, is_string ? String(text, space) : Number(text, space));
    }
  }

  // Caddy logs the headers that were sent, so one that is not there was empty.
  void Object(std::string_view path) override {
    if (path != "request.headers") return;
    for (const std::size_t slot : {Slot::kAgent, Slot::kReferer, Slot::kCookies}) {
      if (!record_->has(slot)) record_->Set(slot, schema_.names(slot).front().text, "");
      found_[slot] = true;
    }
  }

  static std::string_view String(std::string_view text, std::string& space) {
    if (text.find('\\') == std::string_view::npos) return text;
    space.clear();
    AppendUnescapedJson(space, text);
    return space;
  }

  // 7.0 is 7, and 1.7940456e9 is a Unix time.
  static std::string_view Number(std::string_view text, std::string& space) {
    double real = 0;
    const char* end = text.data() + text.size();
    if (text.empty() || IsNumber(text) || std::from_chars(text.data(), end, real).ptr != end) {
      return text;
    }
    char digits[32];
    const auto spelled = std::to_chars(digits, std::end(digits), real, std::chars_format::fixed);
    if (spelled.ec != std::errc()) return text;
    space.assign(digits, spelled.ptr);
    return space;
  }

  const Schema& schema_;
  std::unordered_map<std::string, std::vector<Use>> uses_;  // By plain name.
  std::vector<bool> found_;
  std::vector<std::string> first_paths_;  // Of the first object, for messages.
  std::vector<Key> keys_;

  // Of the line in hand.
  Record* record_ = nullptr;
  std::size_t values_read_ = 0;
  std::vector<std::size_t> ranks_;
  std::vector<std::string> spelled_;
  std::string path_;
  std::string plain_;
};

}  // namespace

std::unique_ptr<Parser> MakeJsonParser(const Schema& schema) {
  return std::make_unique<JsonParser>(schema);
}

}  // namespace footfall::importer
