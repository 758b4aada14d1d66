#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/resp/request_parser.h"
#include "server/acl/user.h"
#include "server/dispatch/command.h"
#include "server/scripting/script.h"

namespace footfall::dispatch {

// What the first words of a request name.
struct Lookup {
  enum Outcome { kFound, kUnknownCommand, kUnknownSubcommand, kWrongArity };

  Outcome outcome;
  const Command* command;  // The nearest that was found, or null.
};

// Every command. Immutable.
class CommandTable {
 public:
  explicit CommandTable(std::vector<Family> families);
  CommandTable(const CommandTable&) = delete;
  CommandTable& operator=(const CommandTable&) = delete;

  // Names may be in any letter case. `args` must not be empty.
  Lookup Resolve(resp::Arguments args) const;
  // "get" or "client|list". Null if there is no such command.
  const Command* Find(std::string_view name) const;

  // By id: the commands, and then the subcommands.
  std::span<const Command> all() const { return commands_; }
  std::span<const Command> top_level() const { return all().first(top_level_count_); }
  std::span<const Family> families() const { return families_; }

  // The table as access control and the analysis of scripts see it.
  std::vector<acl::CommandInfo> AclCatalog() const;
  std::optional<scripting::KeyArguments> KeyArgumentsOf(std::string_view name) const;

 private:
  static constexpr std::size_t kPlaces = 512;

  // A name of up to 16 bytes: its two ends, which may overlap, and its size.
  struct NameKey {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::size_t size = 0;
  };
  static NameKey KeyOf(std::string_view name);

  void Arrange(std::vector<Command> top_level, const std::vector<Command>& subcommands);
  // Where the name is, or else the free place where it would go.
  std::size_t PlaceOf(const NameKey& key) const;
  const Command* FindTopLevel(std::string_view name) const;

  std::vector<Family> families_;
  std::vector<Command> commands_;
  std::size_t top_level_count_ = 0;
  std::deque<std::string> help_names_;
  // With the name in place, a look-up reads no other memory.
  struct alignas(64) Place {
    // Each byte must be that of one spelling or the other.
    bool Has(const NameKey& key) const {
      return (((key.head ^ lower.head) & (key.head ^ upper.head)) |
              ((key.tail ^ lower.tail) & (key.tail ^ upper.tail)) | (key.size ^ lower.size)) == 0;
    }

    NameKey lower;
    NameKey upper;
    const Command* command = nullptr;
  };
  std::array<Place, kPlaces> places_{};
};

}  // namespace footfall::dispatch
