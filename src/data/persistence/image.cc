#include "data/persistence/image.h"

#include <string>

#include "base/io/replace_file.h"
#include "base/version.h"
#include "formats/rdb/writer.h"

namespace footfall::persistence {
namespace {

absl::Status WriteBatch(rdb::Writer& writer, const keyspace::Snapshot::Batch& batch) {
  std::string scratch;
  for (const keyspace::SavedKey& key : batch.keys) {
    rdb::Record record{.database = static_cast<std::uint32_t>(batch.database),
                       .key = key.name,
                       .value = key.value.View(scratch)};
    if (key.deadline_ms != keyspace::kNoDeadline) record.deadline_ms = key.deadline_ms;
    FOOTFALL_RETURN_IF_ERROR(writer.Write(record));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Fingerprint> Image::WriteFile(io::FileSystem& files,
                                             const std::filesystem::path& path, bool compress,
                                             const std::atomic<bool>& cancelled,
                                             const BeforeRenaming& before_renaming) {
  Fingerprint fingerprint;
  FOOTFALL_RETURN_IF_ERROR(io::ReplaceFile(files, path, [&](io::Sink& file) {
    FingerprintingSink sink(file);
    absl::Status status = Write(sink, compress, cancelled);
    fingerprint = sink.fingerprint();
    if (status.ok() && before_renaming) before_renaming(fingerprint);
    return status;
  }));
  return fingerprint;
}

absl::Status Image::Write(io::Sink& sink, bool compress, const std::atomic<bool>& cancelled,
                          const Fields& fields) {
  rdb::Writer writer(sink, compress);
  FOOTFALL_RETURN_IF_ERROR(writer.WriteAux(kVersionField, Version()));
  // The reader recognises a file whose newlines were converted by this field.
  FOOTFALL_RETURN_IF_ERROR(writer.WriteAux("redis-bits", std::to_string(sizeof(void*) * 8)));
  FOOTFALL_RETURN_IF_ERROR(writer.WriteAux("ctime", std::to_string(taken_ms_ / 1000)));
  if (!lacks_ledgers_) FOOTFALL_RETURN_IF_ERROR(writer.WriteAux(kLedgersField, "1"));
  for (const auto& [name, value] : fields) FOOTFALL_RETURN_IF_ERROR(writer.WriteAux(name, value));
  for (const auto& script : scripts_) {
    FOOTFALL_RETURN_IF_ERROR(writer.WriteAux(kScriptField, *script));
  }
  while (const auto batch = keys_.Next()) {
    if (cancelled) return absl::CancelledError("it was cancelled");
    FOOTFALL_RETURN_IF_ERROR(WriteBatch(writer, *batch));
  }
  return writer.Finish();
}

}  // namespace footfall::persistence
