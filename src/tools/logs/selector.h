// Applies the flags to a record: its time, whether it counts, its visitor and its labels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "tools/logs/fields.h"
#include "tools/logs/request.h"
#include "tools/logs/robots.h"
#include "tools/logs/scan_options.h"

namespace footfall::importer {

// The text that it returns lasts until the same function is called again.
class Selector {
 public:
  // `options` must outlive it.
  explicit Selector(const ScanOptions& options);

  const Schema& schema() const { return schema_; }

  std::string_view Time(const Record& record);
  // The name of the last of the time's fields.
  std::string_view TimeName(const Record& record) const;

  std::optional<Reason::Value> ReasonToLeaveOut(const Record& record, const Request& request);

  // The fields, with "|" between them. Empty if none has a value.
  absl::StatusOr<std::string_view> Visitor(const Record& record, const Request& request,
                                           bool may_lack_fields);

  std::span<const std::string_view> Labels(const Request& request);

  // Such as: visitor "ip" and time "date", "time".
  std::string DescribeFields(const Record& record) const;

 private:
  // The first of these that has a value is the one.
  using Choice = std::vector<Field>;

  struct Condition {
    std::string name;
    Choice choice;
    std::vector<std::string> globs;  // Any of them may match.
  };
  struct Dimension {
    std::string name;
    Choice choice;
    std::string space;
  };
  struct Chosen {
    const Field* field = nullptr;  // Null if none has a value.
    std::string_view value;
  };

  Choice Declare(std::string_view flag, std::string_view names);
  std::vector<Condition> DeclareConditions(std::string_view flag, std::span<const FieldGlob> globs);
  static Chosen Choose(const Choice& choice, const Request& request, std::string& space);
  bool Holds(const Condition& condition, const Request& request);
  std::vector<std::string_view> TimeNames(const Record& record) const;

  const ScanOptions& options_;
  Schema schema_ = Schema::Usual();
  Robots robots_;
  std::vector<Choice> visitor_;
  std::vector<std::size_t> time_slots_;
  std::vector<Condition> where_;
  std::vector<Condition> exclude_;
  std::vector<Dimension> dimensions_;

  std::string time_text_;
  std::string visitor_text_;
  std::vector<std::string_view> labels_;
  std::string space_;
};

}  // namespace footfall::importer
