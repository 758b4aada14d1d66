#include "tools/export/restore.h"

#include <cstdint>
#include <optional>
#include <variant>

#include "base/text.h"
#include "data/transfer/dump.h"
#include "tools/export/sketch_file.h"

namespace footfall::importer {
namespace {

// Calls `visit` on each line that is not blank. Unlike a log's, one may have many megabytes.
absl::Status ForEachLongLine(io::Source& text,
                             absl::FunctionRef<absl::Status(std::string_view)> visit) {
  constexpr std::size_t kLongestLineBytes = std::size_t{3} << 30;
  std::string block(std::size_t{64} << 10, '\0');
  std::string line;
  std::int64_t number = 0;
  const auto finish_line = [&] {
    const bool is_blank = line.find_first_not_of(" \r") == std::string::npos;
    const absl::Status status = is_blank ? absl::OkStatus() : visit(line);
    line.clear();
    return Annotate(status, fmt::format("line {}", ++number));
  };
  while (line.size() <= kLongestLineBytes) {
    const absl::StatusOr<std::size_t> size = text.Read(block);
    if (!size.ok()) return size.status();
    if (*size == 0) return finish_line();
    std::string_view rest(block.data(), *size);
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      line += rest.substr(0, end);
      rest.remove_prefix(end + 1);
      FOOTFALL_RETURN_IF_ERROR(finish_line());
    }
    line += rest;
  }
  return Error("line {} is longer than any dump", number + 1);
}

class SketchRestorer {
 public:
  SketchRestorer(Client& client, const RestoreOptions& options, std::ostream& out)
      : client_(client), options_(options), out_(out) {}

  absl::Status Take(const exporter::FirstLine& line) {
    if (dump_count_) return CutShort();
    if (!options_.new_name.empty() && line.series_count > 1) return SeveralSeries();
    dump_count_ = 0;
    has_begun_ = true;
    return absl::OkStatus();
  }

  absl::Status Take(const exporter::DumpLine& line) {
    if (!dump_count_) return Error("the first line of the export is missing");
    ++*dump_count_;
    if (line.series != name_in_file_) {
      if (!options_.new_name.empty() && !name_in_file_.empty()) return SeveralSeries();
      FOOTFALL_RETURN_IF_ERROR(CheckKey(line));
      ReportSeries();
      name_in_file_ = line.series;
    }
    return options_.dry_run ? Check(line) : Send(line);
  }

  absl::Status Take(const exporter::LastLine& line) {
    if (dump_count_ != line.dump_count) {
      return Error("the export should have {} dumps, but has {}", line.dump_count,
                   dump_count_.value_or(0));
    }
    dump_count_.reset();
    return absl::OkStatus();
  }

  absl::Status Finish(const absl::Status& reading) {
    ReportSeries();
    FOOTFALL_RETURN_IF_ERROR(reading);
    if (dump_count_ || !has_begun_) return CutShort();
    if (!was_refused_) return absl::OkStatus();
    return absl::AbortedError(
        "the server refused part of the export; --series imports one series under another name");
  }

 private:
  // Of the days and roll-ups of one series.
  struct Outcome {
    std::int64_t restored = 0;
    std::int64_t present = 0;
    std::int64_t refused = 0;
    bool is_given_up = false;
  };

  static absl::Status CutShort() { return Error("the export is cut short: it has no last line"); }
  static absl::Status SeveralSeries() {
    return Error("--series can only rename an export of one series, and this has several");
  }

  const std::string& target() const {
    return options_.new_name.empty() ? name_in_file_ : options_.new_name;
  }

  // A dump has no ids left to pass through a key, and nobody must think that it had.
  absl::Status CheckKey(const exporter::DumpLine& line) const {
    if (options_.key_fingerprint.empty()) return absl::OkStatus();
    const absl::StatusOr<series::Dump> dump = series::Dump::Decode(line.dump);
    if (!dump.ok() || dump->identity.key_fingerprint == options_.key_fingerprint)
      return Annotate(dump.status(), "invalid dump");
    return Error(
        "{} was counted with {}, which --id-key-file cannot change to {}; an export needs no key",
        Quoted(line.series), dump->identity.Describe(), options_.key_fingerprint);
  }

  absl::Status Check(const exporter::DumpLine& line) {
    const absl::StatusOr<series::Dump> dump = series::Dump::Decode(line.dump);
    if (dump.ok() && dump->span) ++outcome_.restored;
    return Annotate(dump.status(), "invalid dump");
  }

  absl::Status Send(const exporter::DumpLine& line) {
    const int spans = line.span == exporter::kRecordOfDays ? 0 : 1;
    if (outcome_.is_given_up) {
      outcome_.refused += spans;
      return absl::OkStatus();
    }
    const absl::StatusOr<remote::Reply> reply = client_.Call({"UV.RESTORE", target(), line.dump});
    if (!reply.ok()) return reply.status();
    if (!reply->is_error) {
      (reply->text == "0" ? outcome_.present : outcome_.restored) += spans;
      return absl::OkStatus();
    }
    out_ << fmt::format("{} {}: {}\n", Quoted(target()), Quoted(line.span), reply->text);
    outcome_.refused += spans;
    was_refused_ = true;
    // Any other refusal can be put right, and the dumps must then come in their order.
    outcome_.is_given_up = !reply->text.starts_with("CONFLICT ");
    return absl::OkStatus();
  }

  void ReportSeries() {
    if (name_in_file_.empty()) return;
    out_ << Quoted(target())
         << (options_.dry_run
                 ? fmt::format(": {} days and roll-ups in the file\n", outcome_.restored)
                 : fmt::format(": {} days and roll-ups restored, {} already there, {} "
                               "refused\n",
                               outcome_.restored, outcome_.present, outcome_.refused));
    outcome_ = {};
  }

  Client& client_;
  const RestoreOptions& options_;
  std::ostream& out_;
  bool has_begun_ = false;
  std::optional<std::uint64_t> dump_count_;  // Empty except between a first line and a last.
  std::string name_in_file_;
  Outcome outcome_;
  bool was_refused_ = false;
};

}  // namespace

bool StartsLikeSketchExport(std::string_view first_bytes) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  if (first_bytes.starts_with(kUtf8Mark)) first_bytes.remove_prefix(kUtf8Mark.size());
  return first_bytes.starts_with(exporter::kSketchFileStart);
}

absl::Status RestoreSketches(io::Source& text, Client& client, const RestoreOptions& options,
                             std::ostream& out) {
  SketchRestorer restorer(client, options, out);
  return restorer.Finish(ForEachLongLine(text, [&](std::string_view bytes) {
    const absl::StatusOr<exporter::SketchLine> line = exporter::ParseSketchLine(bytes);
    if (!line.ok()) return line.status();
    return std::visit([&](const auto& each) { return restorer.Take(each); }, *line);
  }));
}

}  // namespace footfall::importer
