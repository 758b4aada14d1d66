#include "formats/aof/manifest.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"
#include "formats/aof/crc32c.h"
#include "formats/rdb/decoder.h"

namespace footfall::aof {
namespace {

constexpr std::size_t kMaxManifestBytes = 16 << 20;
constexpr std::string_view kBlanks = " \t\r";

// Stored manifests are recognised by these very words.
constexpr std::string_view kChecksumPrefix =
    "# Delete this line if you edit the lines below. Their CRC-32C is ";

// Consumes a line, and returns it without the blanks around it.
std::string_view TakeTrimmedLine(std::string_view& text) {
  std::string_view line = TakeLine(text);
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

// What an editor may add unasked, such as CRLF or blank lines, does not change the checksum.
std::string ChecksumLine(std::string_view lines) {
  std::string plain;
  while (!lines.empty()) {
    if (const std::string_view line = TakeTrimmedLine(lines); !line.empty())
      (plain += line) += '\n';
  }
  return fmt::format("{}{:08x}", kChecksumPrefix, Crc32c(plain));
}

bool IsPlainFileName(std::string_view name) {
  constexpr std::string_view kForbidden("/\\\0", 3);
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(kForbidden) == std::string_view::npos;
}

absl::StatusOr<std::map<std::string, std::string>> SplitPairs(std::string_view line) {
  const auto words = SplitWords(line);
  if (!words) return Error("unbalanced quotes in {}", Quoted(line));
  std::map<std::string, std::string> pairs;
  for (std::size_t i = 0; i + 1 < words->size(); i += 2) {
    pairs.emplace(ToLower((*words)[i]), (*words)[i + 1]);
  }
  if (2 * pairs.size() != words->size() || !pairs.contains("file") || !pairs.contains("seq") ||
      !pairs.contains("type")) {
    return Error("expected file NAME seq NUMBER type LETTER, but found {}", Quoted(line));
  }
  return pairs;
}

class ManifestParser {
 public:
  // `rest` is all that follows the line.
  absl::Status AddLine(std::string_view line, std::string_view rest) {
    if (line.starts_with(kChecksumPrefix)) return Verify(line, rest);
    if (line.empty() || line.starts_with('#')) return absl::OkStatus();

    const auto pairs = SplitPairs(line);
    if (!pairs.ok()) return pairs.status();
    const std::string& name = pairs->at("file");
    if (!IsPlainFileName(name)) return Error("{} is not a plain file name", Quoted(name));
    if (!names_.insert(name).second) return Error("{} is named twice", Quoted(name));
    const std::int64_t sequence = ParseInteger(pairs->at("seq")).value_or(0);
    // The largest number would leave none for the next file.
    if (sequence < 1 || sequence == INT64_MAX) {
      return Error("expected a positive seq, but found {}", Quoted(pairs->at("seq")));
    }
    return AddPart({name, sequence, pairs->contains("nonempty"), pairs->contains("opening")},
                   pairs->at("type"));
  }

  const Manifest& manifest() const { return manifest_; }
  bool verified() const { return verified_; }

 private:
  absl::Status Verify(std::string_view line, std::string_view rest) {
    if (std::exchange(verified_, true) || line == ChecksumLine(rest)) return absl::OkStatus();
    return Error(
        "the checksum does not match the lines below; if they were edited on purpose, delete this "
        "line");
  }

  absl::Status AddPart(const Part& part, std::string_view type) {
    if (type == "b") {
      if (manifest_.base) return Error("{} is a second base", Quoted(part.name));
      manifest_.base = part;
    } else if (type == "i") {
      if (!manifest_.increments.empty() && manifest_.increments.back().sequence >= part.sequence) {
        return Error("seq {} follows seq {}, but increments must be in rising order", part.sequence,
                     manifest_.increments.back().sequence);
      }
      manifest_.increments.push_back(part);
    } else if (type == "h") {
      manifest_.history.push_back(part);
    } else {
      return Error("expected the type b, i or h, but found {}", Quoted(type));
    }
    return absl::OkStatus();
  }

  Manifest manifest_;
  std::set<std::string> names_;
  bool verified_ = false;
};

std::string PrintPart(const Part& part, char type) {
  const std::string quoted = QuoteWord(part.name);
  const bool is_bare =
      quoted.size() == part.name.size() + 2 && part.name.find_first_of(" '") == std::string::npos;
  return fmt::format("file {} seq {} type {}{}{}\n", is_bare ? part.name : quoted, part.sequence,
                     type, part.nonempty ? " nonempty 1" : "", part.opening ? " opening 1" : "");
}

}  // namespace

std::vector<Part> LiveParts(const Manifest& manifest) {
  std::vector<Part> parts = manifest.increments;
  if (manifest.base) parts.insert(parts.begin(), *manifest.base);
  return parts;
}

absl::StatusOr<Manifest> ParseManifest(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return absl::DataLossError("it is UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);  // A byte order mark.

  ManifestParser parser;
  for (int number = 1; !text.empty(); ++number) {
    const bool may_be_cut = text.find('\n') == std::string_view::npos && !parser.verified();
    const std::string_view line = TakeTrimmedLine(text);
    const absl::Status status =
        may_be_cut ? Error("no LF ends it, so the file may be cut short; if it is whole, add one")
                   : parser.AddLine(line, text);
    if (!status.ok()) {
      return absl::DataLossError(fmt::format("line {}: {}", number, Message(status)));
    }
  }
  if (LiveParts(parser.manifest()).empty()) {
    return absl::DataLossError("it names neither a base nor an increment");
  }
  return parser.manifest();
}

std::string PrintManifest(const Manifest& manifest) {
  std::string lines;
  if (manifest.base) lines += PrintPart(*manifest.base, 'b');
  for (const Part& part : manifest.history) lines += PrintPart(part, 'h');
  for (const Part& part : manifest.increments) lines += PrintPart(part, 'i');
  return ChecksumLine(lines) + '\n' + lines;
}

absl::StatusOr<Manifest> ReadManifest(io::FileSystem& files, const std::filesystem::path& path) {
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return file.status();
  rdb::Decoder in(**file);
  const std::string_view text = in.Peek(kMaxManifestBytes + 1);
  if (!in.ok()) return absl::FailedPreconditionError(in.status().message());

  absl::StatusOr<Manifest> manifest = text.size() > kMaxManifestBytes
                                          ? absl::DataLossError("it is too large for a manifest")
                                          : ParseManifest(text);
  if (!manifest.ok()) return Annotate(manifest.status(), path.string());
  return manifest;
}

}  // namespace footfall::aof
