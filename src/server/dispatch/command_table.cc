#include "server/dispatch/command_table.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/check.h"
#include "base/text.h"
#include "server/dispatch/help.h"

namespace footfall::dispatch {
namespace {

// HELP has whichever of these its siblings have.
constexpr acl::Categories kCategoriesOfHelp = acl::kConnection | acl::kKeyspace | acl::kScripting;

constexpr std::size_t kShortestNameBytes = 2;
constexpr std::size_t kLongestNameBytes = 16;

// Setting it makes a letter lower case. Names are hashed with it set in every byte.
constexpr std::uint64_t kCaseBits = 0x2020202020202020;

acl::Categories ImpliedCategories(const Command& command) {
  acl::Categories categories = command.Is(kFast) ? acl::kFast : acl::kSlow;
  if (command.Is(kWrite)) categories |= acl::kWrite;
  if (command.Is(kReadOnly) && !command.Is(kRunsScript)) categories |= acl::kRead;
  if (command.Is(kAdmin)) categories |= acl::kAdmin | acl::kDangerous;
  return categories;
}

std::string_view FirstName(const Command& command) {
  return command.name.substr(0, command.name.find('|'));
}

bool ArityFits(const Command& command, std::size_t words) {
  return command.arity >= 0 ? std::cmp_equal(words, command.arity)
                            : std::cmp_greater_equal(words, -command.arity);
}

const Command* FindSubcommand(const Command& parent, std::string_view name) {
  const auto found = std::ranges::find_if(parent.subcommands, [&](const Command& subcommand) {
    return EqualsIgnoringCase(subcommand.last_name(), name);
  });
  return found == parent.subcommands.end() ? nullptr : &*found;
}

}  // namespace

CommandTable::CommandTable(std::vector<Family> families) : families_(std::move(families)) {
  std::vector<Command> top_level;
  std::vector<Command> subcommands;
  for (const Family& family : families_) {
    for (Command command : family.commands) {
      command.group = family.group;
      command.flags |= family.flags;
      command.acl |= family.acl | ImpliedCategories(command);
      const bool is_subcommand = command.name_words() == 2;
      if (is_subcommand && std::ranges::count(top_level, FirstName(command), &Command::name) == 0) {
        top_level.push_back({.name = FirstName(command),
                             .arity = -2,
                             .acl = acl::kSlow,
                             .summary = "A group of subcommands.",
                             .group = family.group});
      }
      (is_subcommand ? subcommands : top_level).push_back(command);
    }
  }
  Arrange(std::move(top_level), subcommands);

  for (const Command& command : this->top_level()) {
    FOOTFALL_CHECK(command.name.size() >= kShortestNameBytes &&
                   command.name.size() <= kLongestNameBytes);
    Place& place = places_[PlaceOf(KeyOf(command.name))];
    FOOTFALL_CHECK(place.command == nullptr);
    place = {KeyOf(command.name), KeyOf(ToUpper(command.name)), &command};
  }
}

// Lays the rows out, with each command's subcommands together and followed by their HELP.
void CommandTable::Arrange(std::vector<Command> top_level,
                           const std::vector<Command>& subcommands) {
  top_level_count_ = top_level.size();
  commands_ = std::move(top_level);
  commands_.reserve(2 * top_level_count_ + subcommands.size());  // The spans must stay good.
  for (Command& parent : std::span(commands_).first(top_level_count_)) {
    const std::size_t begin = commands_.size();
    std::ranges::copy_if(subcommands, std::back_inserter(commands_),
                         [&](const Command& each) { return FirstName(each) == parent.name; });
    if (commands_.size() == begin) continue;
    commands_.push_back({.name = help_names_.emplace_back(parent.name).append("|help"),
                         .arity = 2,
                         .acl = acl::kSlow | (commands_.back().acl & kCategoriesOfHelp),
                         .handler = Help,
                         .summary = "Lists the subcommands.",
                         .group = parent.group});
    parent.subcommands = std::span(commands_).subspan(begin);
  }
  for (int id = 0; Command & command : commands_) command.id = id++;
}

// Every request comes here, and the calls would cost more than the look-up.
[[gnu::flatten]] Lookup CommandTable::Resolve(resp::Arguments args) const {
  const Command* command = FindTopLevel(args[0]);
  if (command == nullptr) return {Lookup::kUnknownCommand, nullptr};
  if (!command->subcommands.empty() && args.size() > 1) {
    const Command* subcommand = FindSubcommand(*command, args[1]);
    if (subcommand == nullptr) return {Lookup::kUnknownSubcommand, command};
    command = subcommand;
  }
  return {ArityFits(*command, args.size()) ? Lookup::kFound : Lookup::kWrongArity, command};
}

const Command* CommandTable::Find(std::string_view name) const {
  const std::size_t bar = name.find('|');
  const Command* command = FindTopLevel(name.substr(0, bar));
  if (command == nullptr || bar == std::string_view::npos) return command;
  return FindSubcommand(*command, name.substr(bar + 1));
}

std::vector<acl::CommandInfo> CommandTable::AclCatalog() const {
  std::vector<acl::CommandInfo> catalog;
  catalog.reserve(commands_.size());
  for (const Command& command : commands_)
    catalog.push_back({std::string(command.name), command.acl});
  return catalog;
}

std::optional<scripting::KeyArguments> CommandTable::KeyArgumentsOf(std::string_view name) const {
  const Command* command = Find(name);
  if (command == nullptr || !command->subcommands.empty()) return {};
  if (command->Is(kAllShards)) return {};
  return scripting::KeyArguments{command->keys.first, command->keys.last, command->keys.step,
                                 command->Is(kNamesSeries)};
}

const Command* CommandTable::FindTopLevel(std::string_view name) const {
  if (name.size() < kShortestNameBytes || name.size() > kLongestNameBytes) return nullptr;
  return places_[PlaceOf(KeyOf(name))].command;
}

CommandTable::NameKey CommandTable::KeyOf(std::string_view name) {
  const auto ends = [&]<typename Word>(Word word) {
    std::memcpy(&word, name.data(), sizeof word);
    const std::uint64_t head = word;
    std::memcpy(&word, name.data() + name.size() - sizeof word, sizeof word);
    return NameKey{head, word, name.size()};
  };
  if (name.size() >= 8) return ends(std::uint64_t{});
  return name.size() >= 4 ? ends(std::uint32_t{}) : ends(std::uint16_t{});
}

std::size_t CommandTable::PlaceOf(const NameKey& key) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t folded = (key.head | kCaseBits) + 3 * (key.tail | kCaseBits);
  std::size_t place = (folded * kGoldenRatio >> 48) % kPlaces;
  while (!places_[place].Has(key) && places_[place].command != nullptr)
    place = (place + 1) % kPlaces;
  return place;
}

}  // namespace footfall::dispatch
