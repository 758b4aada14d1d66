#include "data/changes/record.h"

#include <string>

namespace footfall::changes {

void RecordWriter::Write(const Record& record, resp::Writer& out) {
  if (record.first_database != database_) WriteSelect(out, record.first_database);
  database_ = record.last_database;
  if (record.needs_transaction) out.buffer().Append("*1\r\n$5\r\nMULTI\r\n");
  out.buffer().Append(record.commands);
  if (record.needs_transaction) out.buffer().Append("*1\r\n$4\r\nEXEC\r\n");
}

void WriteSelect(resp::Writer& out, int database) {
  out.Array(2);
  out.Bulk("SELECT");
  out.Bulk(std::to_string(database));
}

}  // namespace footfall::changes
