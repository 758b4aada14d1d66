#include "tools/check/check.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "formats/aof/reader.h"
#include "formats/aof/repair.h"
#include "formats/rdb/reader.h"
#include "tools/check/inventory.h"
#include "tools/check/targets.h"

namespace footfall::cli {
namespace {

constexpr int kMaxTriesBesideRewrites = 5;

absl::Status WithAdvice(const absl::Status& fault, std::string_view advice) {
  return {fault.code(), fmt::format("{}\n  {}", Message(fault), advice)};
}

absl::Status CheckSnapshot(io::FileSystem& files, const std::filesystem::path& path,
                           std::ostream& out) {
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return file.status();
  Inventory inventory;
  const auto summary =
      rdb::Read(**file,
                {.skip_unsupported_types = true,
                 .on_aux = [&](std::string_view name,
                               std::string_view value) { inventory.AddAux(name, value); }},
                [&](const rdb::Record& record) {
                  inventory.AddRecord(record);
                  return absl::OkStatus();
                });
  if (!summary.ok()) {
    absl::Status fault = Annotate(summary.status(), path.string());
    if (!absl::IsDataLoss(fault)) return fault;
    return WithAdvice(fault, "A snapshot cannot be repaired. Restore a backup.");
  }
  out << fmt::format("{}: a snapshot of {}, {}\n", path.string(),
                     Counted(summary->size_bytes, "byte"),
                     summary->has_checksum ? "with a checksum" : "without a checksum");
  for (const std::string& line : inventory.DescribeRdb(*summary)) out << "  " << line << '\n';
  for (const std::string& damage :
       {inventory.DescribeDamagedRows(), inventory.DescribeDamagedFineSketches()}) {
    if (!damage.empty()) out << "  " << damage << '\n';
  }
  return absl::OkStatus();
}

std::string DescribeChecksums(const aof::FileSummary& file) {
  const bool has_bare_rdb = file.rdb && !file.rdb->has_checksum;
  const bool has_checksums =
      (file.rdb && file.rdb->has_checksum) || file.unframed_commands < file.commands;
  if (!has_bare_rdb && file.unframed_commands == 0) return has_checksums ? ", with checksums" : "";
  if (!has_checksums) return ", without checksums";
  std::vector<std::string> bare;
  if (has_bare_rdb) bare.emplace_back("the RDB");
  if (file.unframed_commands > 0) bare.push_back(Counted(file.unframed_commands, "command"));
  return fmt::format(", with checksums on all but {}", fmt::join(bare, " and "));
}

class LogChecker final : private aof::Visitor {
 public:
  LogChecker(io::FileSystem& files, const Target& target, std::ostream& out)
      : files_(files), target_(target), out_(out) {}

  absl::Status Run(bool repair) {
    FOOTFALL_RETURN_IF_ERROR(Scan());
    PrintSummary();
    if (!aof::IsRepairable(scan_)) return Unrepairable();
    if (repair) return Repair();
    if (scan_.status.ok()) return JudgeTornTail();
    return WithAdvice(
        scan_.status,
        fmt::format(
            "Restore a backup, or run footfall check --repair to drop all "
            "that follows offset {} of that file{}.",
            scan_.files.back().good_bytes,
            scan_.files.size() < aof::LiveParts(manifest_).size() ? ", and every later file" : ""));
  }

 private:
  bool has_manifest() const { return target_.kind == Target::Kind::kManifest; }

  absl::StatusOr<aof::Manifest> ReadManifest() const {
    if (has_manifest()) return aof::ReadManifest(files_, target_.path);
    return aof::Manifest{.base = aof::Part{target_.path.filename(), 1}};
  }

  // A running server may finish a rewrite meanwhile, and delete the files that were to be read.
  absl::Status Scan() {
    for (int tries = 0; tries < kMaxTriesBesideRewrites; ++tries) {
      const absl::StatusOr<aof::Manifest> manifest = ReadManifest();
      if (absl::IsDataLoss(manifest.status())) {
        return WithAdvice(manifest.status(), "Restore a backup, or mend the manifest by hand.");
      }
      if (!manifest.ok()) return manifest.status();
      if (*manifest == manifest_) break;
      manifest_ = *manifest;
      inventories_.clear();
      scan_ = aof::ScanLog(files_, target_.path.parent_path(), manifest_,
                           {.skip_unsupported_types = true}, *this);
      if (scan_.status.ok()) break;
    }
    return absl::OkStatus();
  }

  void PrintSummary() const {
    const std::size_t count = aof::LiveParts(manifest_).size();
    out_ << fmt::format("{}: a log of {}\n", target_.path.string(), Counted(count, "file"));
    for (std::size_t i = 0; i < inventories_.size(); ++i) {
      const aof::FileSummary& file = scan_.files[i];
      const bool is_at_fault = !scan_.status.ok() && i + 1 == scan_.files.size();
      out_ << fmt::format(
          "  {}: {}{}{}\n", file.path.filename().string(), Counted(file.good_bytes, "byte"),
          is_at_fault || file.is_torn() ? " before the fault" : "", DescribeChecksums(file));
      if (file.size_bytes == 0 && !is_at_fault) {
        out_ << "    It is empty, which is right only if nothing was written since a rewrite\n";
      }
      if (file.rdb) {
        for (const auto& line : inventories_[i].DescribeRdb(*file.rdb))
          out_ << "    " << line << '\n';
      }
      if (file.commands > 0) out_ << "    " << inventories_[i].DescribeCommands() << '\n';
      for (const std::string& line :
           {inventories_[i].DescribeForeignCommands(), inventories_[i].DescribeDamagedRows(),
            inventories_[i].DescribeDamagedFineSketches()}) {
        if (!line.empty()) out_ << "    " << line << '\n';
      }
    }
  }

  absl::Status Unrepairable() const {
    if (!absl::IsDataLoss(scan_.status)) return scan_.status;
    return WithAdvice(scan_.status, "The RDB part of a log cannot be repaired. Restore a backup.");
  }

  absl::Status JudgeTornTail() const {
    const aof::FileSummary& file = *std::ranges::find_if(scan_.files, &aof::FileSummary::is_torn);
    const absl::StatusOr<aof::Tail> tail = aof::MeasureTail(files_, file.path, file.good_bytes);
    if (!tail.ok()) return tail.status();
    if (file.good_bytes + tail->size_bytes != file.size_bytes) {
      out_ << "  The file has changed since, so that fault was a write in progress.\n";
      return absl::OkStatus();
    }
    return WithAdvice(
        absl::DataLossError(fmt::format("{}: a torn tail of {} at offset {}", file.path.string(),
                                        Counted(tail->size_bytes, "byte"), file.good_bytes)),
        "A crash leaves such a tail, and the server drops it by itself when it starts. So does "
        "footfall check --repair. If there was no crash, or the tail is long, writes are missing: "
        "restore a backup.");
  }

  absl::Status Repair() const {
    if (!scan_.status.ok()) out_ << Message(scan_.status) << '\n';
    const auto repair = aof::RepairLog(files_, target_.path, manifest_, scan_);
    if (!repair.ok()) {
      return WithAdvice(repair.status(), "The repair is unfinished, and can be run again.");
    }
    for (const aof::Tail& tail : repair->dropped) {
      out_ << fmt::format("Dropped {} from offset {} of {}, with {} still recognisable\n",
                          Counted(tail.size_bytes, "byte"), tail.offset, tail.path.string(),
                          Counted(tail.commands, "command"));
    }
    for (const auto& copy : repair->copies)
      out_ << "Kept the original as " << copy.string() << '\n';
    return absl::OkStatus();
  }

  void OnFileStart() override { inventories_.emplace_back(); }
  absl::Status OnRecord(const rdb::Record& record) override {
    inventories_.back().AddRecord(record);
    return absl::OkStatus();
  }
  void OnAux(std::string_view name, std::string_view value) override {
    inventories_.back().AddAux(name, value);
  }
  absl::Status OnCommand(resp::Arguments arguments) override {
    inventories_.back().AddCommand(arguments);
    return absl::OkStatus();
  }

  io::FileSystem& files_;
  const Target& target_;
  std::ostream& out_;
  aof::Manifest manifest_;
  aof::LogScan scan_;
  std::vector<Inventory> inventories_;  // One for each of the scan's files that could be opened.
};

absl::Status CheckTarget(io::FileSystem& files, const Target& target, bool repair,
                         std::ostream& out) {
  if (target.kind == Target::Kind::kSnapshot) return CheckSnapshot(files, target.path, out);
  if (target.kind == Target::Kind::kLogWithoutManifest) {
    return WithAdvice(Error("{}: it has the files of a log, but no manifest", target.path.string()),
                      "Restore a backup, or write the manifest by hand.");
  }

  absl::StatusOr<std::unique_ptr<io::DirectoryLock>> lock = nullptr;
  if (repair) lock = files.LockDirectory(DataDirectoryOf(target));
  // That may be the wrong directory, if the server reaches the log through a link.
  if (repair && lock.ok() && target.kind == Target::Kind::kManifest) {
    const auto own_lock = files.LockDirectory(io::DirectoryOf(target.path));
    if (absl::IsUnavailable(own_lock.status())) lock = own_lock.status();
  }
  if (absl::IsUnavailable(lock.status())) {
    return WithAdvice(lock.status(), "Stop the server before a repair.");
  }
  if (!lock.ok()) return lock.status();
  return LogChecker(files, target, out).Run(repair);
}

}  // namespace

absl::Status Check(io::FileSystem& files, const std::filesystem::path& path, bool repair,
                   std::ostream& out) {
  const absl::StatusOr<std::vector<Target>> targets = FindTargets(files, path);
  if (!targets.ok()) return targets.status();

  // One of them may be a backup.
  const auto is_log = [](const Target& target) { return target.kind != Target::Kind::kSnapshot; };
  if (repair && std::ranges::count_if(*targets, is_log) > 1) {
    return Error("{} holds several logs; name the one to repair", path.string());
  }

  std::vector<std::string> faults;
  for (const Target& target : *targets) {
    const absl::Status status = CheckTarget(files, target, repair, out);
    if (!status.ok()) faults.emplace_back(Message(status));
  }
  if (!faults.empty()) return Error("{}", fmt::join(faults, "\n"));
  out << "Sound.\n";
  return absl::OkStatus();
}

}  // namespace footfall::cli
