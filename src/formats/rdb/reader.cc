#include "formats/rdb/reader.h"

#include <optional>
#include <string_view>

#include "base/text.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/format.h"
#include "formats/rdb/header.h"
#include "formats/rdb/other_types.h"

namespace footfall::rdb {
namespace {

// Reads what follows the header.
//
// One changed byte can look like another data type, and the advice for that, to skip it, would be
// wrong. So a file is refused for its types only after the rest of it has proved to be sound.
class ItemReader {
 public:
  ItemReader(Decoder& in, Version version, const ReadOptions& options,
             absl::FunctionRef<absl::Status(const Record&)> on_record)
      : in_(in),
        version_(version),
        options_(options),
        on_record_(on_record),
        summary_{.version = version.number} {}

  absl::StatusOr<Summary> ReadAll() {
    for (std::uint8_t code = in_.Byte(); in_.ok() && code != kEnd; code = in_.Byte()) {
      if (code == kStringType) {
        FOOTFALL_RETURN_IF_ERROR(ReadRecord());
      } else if (!ReadIfOpcode(code)) {
        FOOTFALL_RETURN_IF_ERROR(SkipOtherType(code));
      }
    }
    FOOTFALL_RETURN_IF_ERROR(ReadEnding());
    FOOTFALL_RETURN_IF_ERROR(refusal_);
    return summary_;
  }

 private:
  absl::Status ReadRecord() {
    key_ = in_.String();
    const std::string_view value = in_.String();
    const Record record{database_, key_, value, deadline_ms_};
    deadline_ms_.reset();
    if (!in_.ok() || !refusal_.ok()) return in_.status();
    ++summary_.keys;
    // What looks wrong with a record may be damage, which only the checksum can tell.
    refusal_ = on_record_(record);
    return absl::OkStatus();
  }

  bool ReadIfOpcode(std::uint8_t code) {
    switch (code) {
      case kSelectDatabase:
        ReadDatabase();
        return true;
      case kDeadlineMillis:
        deadline_ms_ = static_cast<std::int64_t>(in_.LittleEndian(8));
        return true;
      case kDeadlineSeconds:
        deadline_ms_ = static_cast<std::int32_t>(in_.LittleEndian(4)) * std::int64_t{1000};
        return true;
      case kAux:
        ReadAux();
        return true;
      case kFrequency:
        in_.Skip(1);
        return true;
      case kIdleTime:
        in_.SkipLengths(1);
        return true;
      case kDatabaseSizes:
        in_.SkipLengths(2);
        return true;
      case kSlotSizes:
        in_.SkipLengths(3);
        return true;
      case kSlotImport:
        return SkipIfSlotImportGoesOn();
      default:
        return false;
    }
  }

  // The commands that follow bring the rest of the slots' keys, or else delete them all.
  bool SkipIfSlotImportGoesOn() {
    if (!version_.is_valkey || !options_.commands_may_follow) return false;
    in_.SkipString();
    for (std::uint64_t left = in_.Length(); left > 0 && in_.ok(); --left) in_.SkipLengths(2);
    return true;
  }

  void ReadDatabase() {
    const std::uint64_t start = in_.offset();
    const std::uint64_t number = in_.Length();
    if (number > UINT32_MAX) in_.Damaged(start, fmt::format("there is no database {}", number));
    database_ = static_cast<std::uint32_t>(number);
  }

  void ReadAux() {
    const std::string name(in_.String());
    const std::string_view value = in_.String();
    if (name == "aof-preamble" || name == "aof-base") starts_append_only_file_ = value == "1";
    if (in_.ok() && options_.on_aux) options_.on_aux(name, value);
  }

  absl::Status SkipOtherType(std::uint8_t code) {
    const std::uint64_t start = in_.offset() - 1;
    const OtherType* type = FindOtherType(code, version_);
    if (type == nullptr) return GiveUp(start, DescribeUnknown(code));

    if (type->has_key) {
      key_ = in_.String();
      deadline_ms_.reset();
    }
    if (type->skip == nullptr) return GiveUp(start, Describe(*type));
    if (!options_.skip_unsupported_types) Refuse(*type);
    type->skip(in_);
    ++summary_.skipped[std::string(type->name)];
    return in_.status();
  }

  // Names the first key of another type or, failing that, an item that has no key.
  void Refuse(const OtherType& type) {
    if (refusal_names_key_) return;
    refusal_names_key_ = type.has_key;
    refusal_ = absl::UnimplementedError(
        fmt::format("{}, which Footfall does not store; to load the strings and lose the rest, "
                    "set skip-unsupported-types to yes",
                    Describe(type)));
  }

  std::string Describe(const OtherType& type) const {
    if (!type.has_key) return fmt::format("it holds an item of type {}", type.name);
    return fmt::format("key {} in database {} is of type {}", Quoted(key_), database_, type.name);
  }

  // Types are numbered from the bottom up and opcodes from the top down. Only a type has a key.
  std::string DescribeUnknown(std::uint8_t code) {
    const bool has_key = code < 0x80;
    if (has_key) key_ = in_.String();
    const std::string name =
        version_.IsNew() ? fmt::format("{} of {}", code, NameOf(version_)) : std::to_string(code);
    return Describe({.name = name, .has_key = has_key});
  }

  // The next item cannot be found, but the file's last bytes can still tell whether it is damaged.
  absl::Status GiveUp(std::uint64_t start, std::string_view finding) {
    if (has_checksum()) {
      in_.SkipAllButLast(kChecksumBytes);
      const std::uint64_t computed = in_.Checksum();
      const std::uint64_t stored = in_.LittleEndian(kChecksumBytes);
      if (stored != computed && stored != kNoChecksum) {
        const std::string_view evidence =
            options_.commands_may_follow
                ? "the file does not end in its checksum; a newer server may have written it"
                : "the checksum does not match";
        in_.Damaged(start, fmt::format("{}, and {}", finding, evidence));
      }
    }
    FOOTFALL_RETURN_IF_ERROR(in_.status());
    return absl::UnimplementedError(
        fmt::format("at offset {}, {}, which Footfall cannot read or pass over, even with "
                    "skip-unsupported-types",
                    start, finding));
  }

  absl::Status ReadEnding() {
    const std::uint64_t end = in_.offset();
    const std::uint64_t computed = in_.Checksum();
    const std::uint64_t stored = has_checksum() ? in_.LittleEndian(kChecksumBytes) : kNoChecksum;
    if (in_.ok() && stored != kNoChecksum && stored != computed) {
      return absl::DataLossError(
          fmt::format("damaged: the checksum at offset {} does not match the data", end));
    }
    summary_.size_bytes = in_.offset();
    summary_.has_checksum = stored != kNoChecksum;
    if (options_.commands_may_follow) return in_.status();

    if (starts_append_only_file_ && (in_.Peek(1) == "*" || in_.Peek(1) == "#")) {
      return absl::UnimplementedError(
          fmt::format("it is an append-only file, not a snapshot: commands follow from offset {}",
                      in_.offset()));
    }
    // Without a checksum, only the end of the input shows that this is the real end of the data.
    if (stored == kNoChecksum && !in_.AtEnd()) {
      in_.Damaged(end - 1, "the data ends here without a checksum, but the file goes on");
    }
    return in_.status();
  }

  bool has_checksum() const { return summary_.version >= kFirstVersionWithChecksum; }

  Decoder& in_;
  const Version version_;
  const ReadOptions& options_;
  absl::FunctionRef<absl::Status(const Record&)> on_record_;
  Summary summary_;
  std::uint32_t database_ = 0;
  std::string key_;
  std::optional<std::int64_t> deadline_ms_;  // For the next key.
  bool starts_append_only_file_ = false;
  absl::Status refusal_;
  bool refusal_names_key_ = false;
};

absl::StatusOr<Summary> ReadHeaderAndItems(
    Decoder& in, const ReadOptions& options,
    absl::FunctionRef<absl::Status(const Record&)> on_record) {
  const absl::StatusOr<Version> version = ParseHeader(in.Peek(kHeaderBytes));
  FOOTFALL_RETURN_IF_ERROR(in.status());
  FOOTFALL_RETURN_IF_ERROR(version.status());
  in.Skip(kHeaderBytes);
  return ItemReader(in, *version, options, on_record).ReadAll();
}

}  // namespace

absl::StatusOr<Summary> Read(io::Source& source, const ReadOptions& options,
                             absl::FunctionRef<absl::Status(const Record&)> on_record) {
  Decoder in(source);
  return Read(in, options, on_record);
}

absl::StatusOr<Summary> Read(Decoder& in, const ReadOptions& options,
                             absl::FunctionRef<absl::Status(const Record&)> on_record) {
  const std::optional<std::string_view> mistake = GuessMistake(in.Peek(kTelltaleBytes));
  absl::StatusOr<Summary> summary = ReadHeaderAndItems(in, options, on_record);
  if (!mistake || !absl::IsDataLoss(summary.status())) return summary;
  return absl::DataLossError(fmt::format("{} ({})", Message(summary.status()), *mistake));
}

}  // namespace footfall::rdb
