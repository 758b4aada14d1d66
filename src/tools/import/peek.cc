#include "tools/import/peek.h"

#include <utility>

#include "tools/logs/decoding.h"

namespace footfall::importer {
namespace {

class Recorder final : public io::Source {
 public:
  Recorder(io::Source& source, std::string& record) : source_(source), record_(record) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    absl::StatusOr<std::size_t> count = source_.Read(buffer);
    record_.append(buffer.data(), count.value_or(0));
    return count;
  }

 private:
  io::Source& source_;
  std::string& record_;
};

class Replay final : public io::Source {
 public:
  Replay(std::string record, std::unique_ptr<io::Source> rest)
      : record_(std::move(record)), rest_(std::move(rest)) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    absl::StatusOr<std::size_t> count = recorded_.Read(buffer);
    return count.value_or(0) > 0 ? count : rest_->Read(buffer);
  }

 private:
  const std::string record_;
  io::StringSource recorded_{record_};
  std::unique_ptr<io::Source> rest_;
};

}  // namespace

std::string PeekAtText(std::unique_ptr<io::Source>& bytes, std::size_t count) {
  std::string record;
  std::string start(count, '\0');
  std::size_t size = 0;
  if (const auto text = Decode(std::make_unique<Recorder>(*bytes, record)); text.ok()) {
    for (std::size_t added = 1; added > 0 && size < count; size += added)
      added = (*text)->Read(std::span(start).subspan(size)).value_or(0);
  }
  bytes = std::make_unique<Replay>(std::move(record), std::move(bytes));
  return start.substr(0, size);
}

}  // namespace footfall::importer
