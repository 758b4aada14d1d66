#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/rdb/reader.h"
#include "formats/rdb/record.h"
#include "formats/resp/request_parser.h"

namespace footfall::cli {

// "1 key" or "2 keys".
std::string Counted(std::uint64_t count, std::string_view noun);

// Counts what one untrusted file holds, in bounded memory, and puts it into words.
class Inventory {
 public:
  void AddAux(std::string_view name, std::string_view value);
  void AddRecord(const rdb::Record& record);
  void AddCommand(resp::Arguments words);

  // These give lines without their ends.
  std::vector<std::string> DescribeRdb(const rdb::Summary& summary) const;
  std::string DescribeCommands() const;
  // Empty if the server has them all.
  std::string DescribeForeignCommands() const;
  // These two are empty if none are damaged.
  std::string DescribeDamagedRows() const;
  std::string DescribeDamagedFineSketches() const;

 private:
  // The reserved keys of one kind, or the commands that write them.
  struct Details {
    void Add(std::string_view key, bool is_sound);

    std::uint64_t count = 0;
    std::uint64_t damaged = 0;
    std::string first_damaged;
  };

  // False if the key holds neither rows nor a fine sketch.
  bool AddDetail(std::string_view key, std::string_view bytes);

  std::string writer_;  // Such as "Redis 7.0.15".
  std::uint64_t scripts_ = 0;
  std::uint64_t deadlines_ = 0;
  std::uint64_t sketches_ = 0;
  std::uint64_t damaged_sketches_ = 0;
  std::string first_damaged_sketch_;
  Details row_tables_;
  Details fine_sketches_;
  std::uint64_t commands_ = 0;
  std::map<std::string, std::uint64_t> commands_by_name_;
};

}  // namespace footfall::cli
