#include "formats/aof/file_reader.h"

#include <optional>

#include "base/text.h"
#include "formats/aof/crc32c.h"
#include "formats/aof/entry_parser.h"
#include "formats/aof/frame.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/header.h"

namespace footfall::aof {
namespace {

using Outcome = EntryParser::Outcome;

constexpr std::size_t kShownBytes = 24;

absl::Status DamageAt(std::uint64_t offset, std::string_view cause) {
  return absl::DataLossError(fmt::format("damaged at offset {}: {}", offset, cause));
}

// The decoder stays at the start of a frame or an entry until all of it has proved to be sound.
class FileReader {
 public:
  FileReader(io::Source& source, Visitor& visitor, FileSummary& summary)
      : in_(source), visitor_(visitor), summary_(summary) {}

  absl::Status ReadAll(const ReadOptions& options) {
    summary_.has_opening_frame = in_.Peek(kFrameHeaderBytes) == OpeningFrame();
    // "REDIS" or "VALKEY", of which a cut may have left one letter.
    summary_.starts_with_rdb = in_.Peek(1) == "R" || in_.Peek(1) == "V";
    if (summary_.starts_with_rdb) FOOTFALL_RETURN_IF_ERROR(ReadRdb(options));

    absl::Status status;
    for (std::string_view text;
         status.ok() && !(text = in_.PeekAtLeast(kFrameHeaderBytes)).empty();) {
      status = ResemblesFrameHeader(text) ? ReadFrame(text) : ReadUnframed(text);
    }
    // A source that fails looks like one that ends.
    FOOTFALL_RETURN_IF_ERROR(in_.status());
    if (summary_.good_bytes == 0 && summary_.path.extension() == ".rdb") {
      summary_.starts_with_rdb = true;
      if (status.ok()) status = DamageAt(0, "expected an RDB, but the file is empty or erased");
    }
    if (status.ok()) summary_.size_bytes = in_.offset();
    return status;
  }

 private:
  absl::Status ReadRdb(const ReadOptions& options) {
    const auto rdb = rdb::Read(
        in_,
        {.skip_unsupported_types = options.skip_unsupported_types,
         .on_aux = [&](std::string_view name,
                       std::string_view value) { visitor_.OnAux(name, value); },
         .commands_may_follow = true},
        [&](const rdb::Record& record) {
          const absl::Status status = visitor_.OnRecord(record);
          if (status.ok()) return absl::OkStatus();
          return Annotate(status, fmt::format("the key that ends at offset {}", in_.offset()));
        });
    if (!rdb.ok()) return rdb.status();
    summary_.good_bytes = rdb->size_bytes;
    summary_.keys = rdb->keys;
    summary_.skipped = rdb->skipped;
    summary_.rdb = *rdb;
    return absl::OkStatus();
  }

  absl::Status ReadFrame(std::string_view text) {
    const std::uint64_t start = in_.offset();
    const std::optional<Frame> frame = ParseFrameHeader(text);
    if (!frame) {
      absl::Status damage =
          DamageAt(start, fmt::format("{} is not a sound frame header of version 1",
                                      Quoted(text.substr(0, kFrameHeaderBytes))));
      const std::size_t well_formed = WellFormedHeaderBytes(text);
      if (well_formed == kFrameHeaderBytes) return damage;
      return IsTornFrame(well_formed, kFrameHeaderBytes) ? absl::OkStatus() : damage;
    }

    const std::uint64_t size = kFrameHeaderBytes + frame->payload_bytes;
    text = in_.Peek(size);
    if (text.size() < size) {
      in_.Skip(text.size());  // Torn.
      return absl::OkStatus();
    }
    if (Crc32c(text.substr(kFrameHeaderBytes)) != frame->payload_crc) {
      if (IsTornFrame(size - 1, size)) return absl::OkStatus();
      return DamageAt(start, fmt::format("a frame of {} bytes does not match its checksum", size));
    }

    for (std::size_t at = kFrameHeaderBytes; at < size; at += parser_.position()) {
      if (parser_.Parse(text.substr(at)) != Outcome::kWhole) {
        return Malformed(start + at, text.substr(at));
      }
      FOOTFALL_RETURN_IF_ERROR(Deliver(start + at));
    }
    Accept(size);
    return absl::OkStatus();
  }

  absl::Status ReadUnframed(std::string_view text) {
    Outcome outcome = parser_.Parse(text);
    // Doubling keeps the cost of starting again linear.
    for (bool more = true; more && outcome == Outcome::kIncomplete; outcome = parser_.Parse(text)) {
      const std::size_t wanted = 2 * text.size();
      text = in_.PeekAtLeast(wanted);
      more = text.size() >= wanted;
    }
    if (outcome != Outcome::kWhole) return JudgeBrokenEntry(text);

    FOOTFALL_RETURN_IF_ERROR(Deliver(in_.offset()));
    summary_.unframed_commands += parser_.commands().size();
    Accept(parser_.position());
    return absl::OkStatus();
  }

  // OK if the entry that the parser gave up on is a torn tail.
  absl::Status JudgeBrokenEntry(std::string_view text) {
    const std::string_view argument = parser_.open_argument();
    if (const std::size_t found = EntryParser::FindCommand(argument); found != argument.npos) {
      const std::uint64_t offset = in_.offset() + (argument.data() - text.data());
      return DamageAt(offset, fmt::format("the length of an argument runs over the command at "
                                          "offset {}",
                                          offset + found));
    }
    const absl::Status damage = Malformed(in_.offset(), text);
    return SkipIfZerosFrom(parser_.position()) ? absl::OkStatus() : damage;
  }

  absl::Status Malformed(std::uint64_t entry_offset, std::string_view entry) const {
    const std::string_view found = entry.substr(parser_.position(), kShownBytes);
    const std::uint64_t offset = entry_offset + parser_.position();
    const auto mistake =
        offset == 0 ? rdb::GuessMistake(entry.substr(0, rdb::kTelltaleBytes)) : std::nullopt;
    return DamageAt(offset, fmt::format("expected {}, but found {}{}", parser_.expected(),
                                        found.empty() ? "the end of the frame" : Quoted(found),
                                        mistake ? fmt::format(" ({})", *mistake) : ""));
  }

  // Whether the next `size` bytes, which go wrong at `fault`, are a torn tail. Consumes them if so.
  bool IsTornFrame(std::size_t fault, std::uint64_t size) {
    // A lone zero in place of the file's last newline is a changed byte, unless it starts a sector.
    constexpr std::uint64_t kSectorBytes = 512;
    const std::string_view text = in_.Peek(size + 1);
    const bool starts_sector = (in_.offset() + size - 1) % kSectorBytes == 0;
    if (text.size() == size && text[size - 2] != '\0' && !starts_sector) return false;
    return SkipIfZerosFrom(fault);
  }

  // Whether the file has only zeros, or nothing, after its next `size` bytes. It consumes them all
  // if so, and some if not.
  bool SkipIfZerosFrom(std::size_t size) {
    in_.Skip(size);
    for (std::string_view text; !(text = in_.PeekAtLeast(1)).empty(); in_.Skip(text.size())) {
      if (text.find_first_not_of('\0') != std::string_view::npos) return false;
    }
    return true;
  }

  absl::Status Deliver(std::uint64_t entry_offset) {
    for (const EntryParser::Command& command : parser_.commands()) {
      const absl::Status status = visitor_.OnCommand(parser_.ArgumentsOf(command));
      if (!status.ok()) {
        return Annotate(status,
                        fmt::format("the command at offset {}", entry_offset + command.offset));
      }
      ++summary_.commands;
    }
    return absl::OkStatus();
  }

  void Accept(std::uint64_t size) {
    in_.Bytes(size);
    summary_.good_bytes = in_.offset();
  }

  rdb::Decoder in_;
  Visitor& visitor_;
  FileSummary& summary_;
  EntryParser parser_;
};

}  // namespace

absl::Status ReadLogFile(io::Source& source, const ReadOptions& options, Visitor& visitor,
                         FileSummary& summary) {
  visitor.OnFileStart();
  return FileReader(source, visitor, summary).ReadAll(options);
}

}  // namespace footfall::aof
