#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/status.h"
#include "tools/demo/sites.h"
#include "tools/demo/traffic.h"
#include "tools/import/destination.h"

namespace footfall::demo {

// Sends one site's traffic to its series, from wherever the server's bookmarks say that it ends.
// After a failure it is of no use. One with kUnavailable may pass, so a new feed may succeed.
class Feed {
 public:
  // It refers to the site and to `notes`.
  Feed(const Site& site, const importer::Endpoint& server,
       std::shared_ptr<const fine::IdKey> id_key, std::ostream& notes);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  // Call it first, with the server's reply to UV.INFO. A series that is new gets that many days.
  absl::Status Open(const remote::Reply& info, int days, std::int64_t now_ms);
  // Sends what the series lacks of the time before then.
  absl::Status CatchUp(std::int64_t now_ms);

  const std::string& series() const { return options_.series; }
  std::int64_t views_sent() const { return views_sent_; }

 private:
  absl::Status TurnTo(calendar::Day day);
  // These three are about `day_`.
  absl::Status SendUpTo(int second);
  absl::Status Recover(const std::string& refusal);
  int SecondAt(std::int64_t time_ms) const;

  const Site& site_;
  std::ostream& notes_;
  const importer::Options options_;
  importer::Destination destination_;
  calendar::Day start_;
  std::int64_t views_sent_ = 0;

  calendar::Day day_;
  rows::Bookmark bookmark_;      // As the server has it.
  std::vector<PageView> views_;  // Those of the whole day, once they are needed.
  bool is_shared_ = false;       // Somebody else has counted views on this day.
};

}  // namespace footfall::demo
