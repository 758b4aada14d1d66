// What a record says of a request, in the same words whatever the log's format.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/logs/fields.h"
#include "tools/logs/own_hosts.h"
#include "tools/logs/scan_options.h"
#include "tools/logs/url.h"

namespace footfall::importer {

// A field that a flag names. It is the log's own field of that name if there is one, and otherwise
// what the name means in any log.
struct Field {
  enum class Meaning { kSlot, kClient, kMethod, kUrl, kPage, kHost, kSource, kQuery, kCookie };

  // Adds its slot to `schema`.
  static Field Named(std::string_view name, Schema& schema);
  // Only what the name means, even if the log has a field of that name.
  static Field Meant(std::string_view name);

  bool IsIn(const Record& record) const;

  std::string name;
  std::optional<std::size_t> own_slot;
  Meaning meaning = Meaning::kSlot;
  std::vector<std::size_t> sources;  // The slots that its meaning is read from.
  std::string part;                  // The NAME of query.NAME or cookie.NAME.
  bool is_address = false;
};

// The requests of one file, one at a time.
class Request {
 public:
  // `options` must outlive it.
  explicit Request(const ScanOptions& options) : options_(options), own_hosts_(options.sites) {}

  // It refers to `record` until the next call.
  void Read(const Record& record);

  std::string_view method() const { return method_; }
  bool is_asset() const { return is_asset_; }

  // The result may be in `space`.
  std::string_view Value(const Field& field, std::string& space) const;

 private:
  std::string_view Host() const;
  std::string_view Source(std::string& space) const;

  const ScanOptions& options_;
  OwnHosts own_hosts_;
  const Record* record_ = nullptr;
  std::string_view method_;
  std::string_view target_;
  Url url_;
  bool is_asset_ = false;
};

}  // namespace footfall::importer
