#include "server/dispatch/translation.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "server/dispatch/bitmap_translation.h"

namespace footfall::dispatch {
namespace {

using keyspace::Database;
using resp::Arguments;
using Slots = std::bitset<keyspace::kSlotCount>;

absl::Status DoNothing(Arguments /*args*/, const Database& /*database*/, RunCommand /*run*/) {
  return absl::OkStatus();
}

// DELEX key [condition], DELIFEQ key value
absl::Status TranslateDeletion(Arguments args, const Database& /*database*/, RunCommand run) {
  return run({{"DEL", args[1]}});
}

// MSETEX count key value [key value ...] [option ...]
absl::Status TranslateMSetEx(Arguments args, const Database& /*database*/, RunCommand run) {
  const std::int64_t count = ParseInteger(args[1]).value_or(0);
  if (count < 1 || std::cmp_greater(count, args.size() / 2 - 1)) {
    return Error("MSETEX has no {} keys", Quoted(args[1]));
  }
  const Arguments pairs = args.subspan(2, 2 * count);
  const Arguments options = args.subspan(2 + pairs.size());
  std::vector<std::string_view> words = {"SET", "", ""};
  words.insert(words.end(), options.begin(), options.end());
  words = WithoutConditions(words);
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    std::ranges::copy(pairs.subspan(i, 2), words.begin() + 1);
    FOOTFALL_RETURN_IF_ERROR(run(words));
  }
  return absl::OkStatus();
}

// Pairs of a first and a last slot.
absl::StatusOr<Slots> ParseSlotRanges(Arguments ranges) {
  Slots slots;
  for (; ranges.size() >= 2; ranges = ranges.subspan(2)) {
    const std::int64_t first = ParseInteger(ranges[0]).value_or(-1);
    const std::int64_t last = ParseInteger(ranges[1]).value_or(-1);
    if (first < 0 || last < first || last >= keyspace::kSlotCount) {
      return Error("there are no slots from {} to {}", Quoted(ranges[0]), Quoted(ranges[1]));
    }
    for (std::int64_t slot = first; slot <= last; ++slot) slots.set(slot);
  }
  if (!ranges.empty()) return Error("the slots from {} have no end", Quoted(ranges[0]));
  return slots;
}

// Outside a cluster, a slot's keys can be in any shard.
absl::Status DeleteSlots(Arguments ranges, keyspace::Keyspace& keyspace, RunCommand run) {
  const absl::StatusOr<Slots> slots = ParseSlotRanges(ranges);
  if (!slots.ok()) return slots.status();
  std::vector<std::pair<int, std::string>> doomed;
  keyspace.ForEachPartition([&](const keyspace::Partition& partition) {
    for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd;) {
      at = partition.table().VisitBucket(at, [&](const keyspace::Entry& entry) {
        if (slots->test(keyspace::SlotOf(entry.name())))
          doomed.emplace_back(partition.database(), entry.name());
      });
    }
  });
  for (const auto& [database, name] : doomed) {
    FOOTFALL_RETURN_IF_ERROR(run({{"SELECT", std::to_string(database)}}));
    FOOTFALL_RETURN_IF_ERROR(run({{"DEL", name}}));
  }
  return absl::OkStatus();
}

// TRIMSLOTS RANGES count first last [first last ...]
absl::Status TranslateTrimSlots(Arguments args, const Database& database, RunCommand run) {
  if (ParseInteger(args[2]) != (std::ssize(args) - 3) / 2) {
    return Error("TRIMSLOTS has no {} ranges", Quoted(args[2]));
  }
  return DeleteSlots(args.subspan(3), database.keyspace(), run);
}

// CLUSTER FLUSHSLOT slot [SYNC|ASYNC]
absl::Status TranslateFlushSlot(Arguments args, const Database& database, RunCommand run) {
  return DeleteSlots({{args[2], args[2]}}, database.keyspace(), run);
}

struct Translation {
  std::string_view name;
  std::string_view second_word;  // Any, if it is empty.
  std::size_t least_words;
  Translator translator;
};

constexpr Translation kTranslations[] = {
    {"delex", "", 2, TranslateDeletion},
    {"delifeq", "", 3, TranslateDeletion},
    {"msetex", "", 4, TranslateMSetEx},
    {"setbit", "", 4, TranslateSetBit},
    {"bitfield", "", 2, TranslateBitField},
    {"bitop", "", 4, TranslateBitOp},
    {"trimslots", "ranges", 5, TranslateTrimSlots},
    {"cluster", "flushslot", 3, TranslateFlushSlot},
    // It only marks the steps of a slot's import. The keys come as commands of their own, and if
    // the import fails the primary deletes them, with UNLINK or TRIMSLOTS.
    {"cluster", "syncslots", 2, DoNothing},
};

// Redis begins each import of slots by restoring the source's functions, even if there are none.
bool RestoresNoFunctions(Arguments args) {
  constexpr std::size_t kEmptyPayloadBytes = 10;  // A version and a checksum.
  return args.size() > 2 && EqualsIgnoringCase(args[0], "function") &&
         EqualsIgnoringCase(args[1], "restore") && args[2].size() == kEmptyPayloadBytes;
}

}  // namespace

Translator FindTranslator(Arguments args) {
  for (const auto& [name, second_word, least_words, translator] : kTranslations) {
    if (args.size() >= least_words && EqualsIgnoringCase(args[0], name) &&
        (second_word.empty() || EqualsIgnoringCase(args[1], second_word))) {
      return translator;
    }
  }
  return RestoresNoFunctions(args) ? DoNothing : nullptr;
}

bool HasTranslation(std::string_view name) {
  return std::ranges::any_of(kTranslations, [&](const Translation& translation) {
    return EqualsIgnoringCase(name, translation.name);
  });
}

std::vector<std::string_view> WithoutConditions(Arguments set) {
  std::vector<std::string_view> words(set.begin(), set.begin() + 3);
  for (std::size_t i = 3; i < set.size(); ++i) {
    const std::string option = ToLower(set[i]);
    if (option == "ifeq" || option == "ifne" || option == "ifdeq" || option == "ifdne") {
      ++i;
    } else if (option != "nx" && option != "xx") {
      words.push_back(set[i]);
    }
  }
  return words;
}

}  // namespace footfall::dispatch
