// The bytes of a table of rows. Whatever is taken can be read, packed and written again.
#include <string>

#include "base/check.h"
#include "fuzz/target.h"
#include "sketch/rows/breakdown.h"
#include "sketch/rows/table.h"

namespace footfall::rows {
namespace {

void CheckRows(std::string_view input) {
  Table table;
  table.Append(fuzz::ExactCopy(input).view());
  const Selection selection({{.contents = table.contents(), .wants_fine = true}},
                            {{"source", {"mail"}, {"s*"}}});
  BreakDown(selection, "page", {Order::kVisitors, 2});
  selection.CountValues();
  if (selection.is_fine()) selection.FineVisitors().Count();

  Table merged;
  merged.Merge(table, {.values = 2, .rows = 3});
  Visit visit{hll::Hash("ann"), {{"page", "/"}}};
  merged.Add(visit, {.values = 2, .rows = 3});
  for (const Table* each : {&table, &merged}) FOOTFALL_CHECK(Table().Append(each->Encode()));
}

std::vector<std::string> RowsSeeds() {
  Contents contents;
  for (const std::string_view page : {"/", "/a", "/a", ""}) {
    Visit{hll::Hash(contents.visits), {{"page", page}, {"source", "search"}}}.AppendTo(
        contents.visits);
  }
  Visit{hll::Hash("bob"), {{"page", kOther, true}}}.AppendTo(contents.visits);
  const std::string visits = contents.visits;
  contents.PackVisits();
  Contents fine;
  for (const char* id : {"ann", "bob"})
    Visit{hll::Hash(id), {{"page", "/"}, {"source", "search"}}, fine::TokenOf(id)}.AppendTo(
        fine.visits);
  const std::string fine_visits = fine.visits;
  fine.PackVisits();
  return {*fine.segments.at(0) + fine_visits, visits, *contents.segments.at(0),
          *contents.segments.at(0) + visits + "IN" + Bookmark{.lines = 1, .sample = {7}}.Encode()};
}

}  // namespace
}  // namespace footfall::rows

footfall::fuzz::Target footfall::fuzz::RowsTarget() {
  return {.check = rows::CheckRows,
          .seeds = rows::RowsSeeds(),
          .dictionary = {"(none)", "(other)", "\xff\xff"},
          .max_input_bytes = 512};
}
