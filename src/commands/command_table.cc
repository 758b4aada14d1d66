#include "commands/command_table.h"

#include "base/check.h"
#include "base/text.h"
#include "commands/families.h"

namespace footfall::commands {

CommandTable::CommandTable()
    : families_{HllCommands(),      StringCommands(),     CounterCommands(),
                KeyCommands(),      ExpiryCommands(),     DumpCommands(),
                DatabaseCommands(), ConnectionCommands(), ServerCommands()} {
  for (const Family& family : families_) {
    for (const Command& command : family.commands) {
      const Command*& place = places_[PlaceOf(command.name)];
      FOOTFALL_CHECK(place == nullptr);
      place = &command;
    }
  }
}

const Command* CommandTable::Find(std::string_view name) const {
  return name.empty() ? nullptr : places_[PlaceOf(name)];
}

// The length and three letters tell nearly all names apart, without a lower-case copy to hash.
std::size_t CommandTable::PlaceOf(std::string_view name) const {
  std::size_t hash = name.size();
  for (const char c : {name.front(), name[name.size() / 2], name.back()}) {
    hash = hash * 37 + (c & 0x1f);
  }
  std::size_t place = hash % kPlaces;
  while (places_[place] != nullptr && !EqualsIgnoringCase(places_[place]->name, name)) {
    place = (place + 1) % kPlaces;
  }
  return place;
}

}  // namespace footfall::commands
