#pragma once

#include <string_view>

#include "formats/resp/writer.h"

namespace footfall::changes {

// Commands that take effect together.
struct Record {
  std::string_view commands;  // With a SELECT wherever the database changes.
  bool needs_transaction;
  int first_database;
  int last_database;
};

// Writes records one after another, with the SELECT, MULTI and EXEC that they need.
class RecordWriter {
 public:
  void Write(const Record& record, resp::Writer& out);
  // What is written next makes sense by itself.
  void Restart() { database_ = kNoDatabase; }

 private:
  static constexpr int kNoDatabase = -1;

  int database_ = kNoDatabase;
};

void WriteSelect(resp::Writer& out, int database);

}  // namespace footfall::changes
