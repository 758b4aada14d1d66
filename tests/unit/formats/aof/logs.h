// Builds the bytes of logs, and reads them into something that a test can compare.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/check.h"
#include "formats/aof/file_reader.h"
#include "formats/aof/frame.h"
#include "formats/rdb/writer.h"

namespace footfall::aof {

inline std::string Resp(std::initializer_list<std::string_view> words) {
  std::string bytes = fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words)
    bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return bytes;
}

inline std::string Transaction(const std::string& commands) {
  return Resp({"MULTI"}) + commands + Resp({"EXEC"});
}

inline std::string Framed(const std::string& payload) {
  return std::string(FrameHeader(payload).data(), kFrameHeaderBytes) + payload;
}

// An RDB with one script and these records.
inline std::string Rdb(std::initializer_list<rdb::Record> records = {{0, "k", "v"}}) {
  io::StringSink sink;
  rdb::Writer writer(sink, false);
  FOOTFALL_CHECK(writer.WriteAux("lua", "return 1").ok());
  for (const rdb::Record& record : records) FOOTFALL_CHECK(writer.Write(record).ok());
  FOOTFALL_CHECK(writer.Finish().ok());
  return sink.bytes();
}

using Events = std::vector<std::string>;

// Lists what it is given, and refuses the key and the command named "refused".
class Recorder final : public Visitor {
 public:
  void OnFileStart() override { events.emplace_back("start"); }
  absl::Status OnRecord(const rdb::Record& record) override {
    return Add(record.key, fmt::format("{}={}", record.key, record.value));
  }
  void OnAux(std::string_view name, std::string_view value) override {
    events.push_back(fmt::format("{}: {}", name, value));
  }
  absl::Status OnCommand(resp::Arguments arguments) override {
    return Add(arguments[0], fmt::format("{}", fmt::join(arguments, " ")));
  }

  Events events;

 private:
  absl::Status Add(std::string_view name, const std::string& event) {
    if (name == "refused") return absl::OutOfRangeError("no");
    events.push_back(event);
    return absl::OkStatus();
  }
};

}  // namespace footfall::aof
