#include "formats/rdb/writer.h"

#include "formats/rdb/format.h"

namespace footfall::rdb {

Writer::Writer(io::Sink& sink, bool compress) : out_(sink, compress) {
  out_.Bytes(fmt::format("REDIS{:04}", kWrittenVersion));
}

absl::Status Writer::WriteAux(std::string_view name, std::string_view value) {
  out_.Byte(kAux);
  out_.String(name);
  out_.String(value);
  return out_.status();
}

absl::Status Writer::Write(const Record& record) {
  if (database_ != record.database) {
    database_ = record.database;
    out_.Byte(kSelectDatabase);
    out_.Length(record.database);
  }
  if (record.deadline_ms) {
    out_.Byte(kDeadlineMillis);
    out_.LittleEndian(*record.deadline_ms, 8);
  }
  out_.Byte(kStringType);
  out_.String(record.key);
  out_.String(record.value);
  return out_.status();
}

absl::Status Writer::Finish() {
  out_.Byte(kEnd);
  out_.Finish();
  return out_.status();
}

}  // namespace footfall::rdb
