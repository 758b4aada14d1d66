// An entry is the least that a log can lose or keep:
//
//   *2\r\n$4\r\nINCR\r\n$1\r\nn\r\n   a command
//   MULTI, commands, EXEC             a transaction, which may have annotations among its commands
//   #TS:1700000000\r\n                an annotation
//
// resp::RequestParser forgives what Redis forgives a client. In a file, each of those is damage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/resp/request_parser.h"

namespace footfall::aof {

class EntryParser {
 public:
  enum class Outcome { kWhole, kIncomplete, kMalformed };

  struct Command {
    std::size_t offset;
    std::size_t first_argument;
    std::size_t argument_count;
  };

  // Parses the entry that starts `text`. Offsets count from there, and views point into it.
  Outcome Parse(std::string_view text);

  // Where it stopped: after the entry, or at the first byte that is missing or wrong.
  std::size_t position() const { return position_; }

  // After kWhole. MULTI and EXEC are left out.
  std::span<const Command> commands() const { return commands_; }
  resp::Arguments ArgumentsOf(const Command& command) const {
    return resp::Arguments(arguments_).subspan(command.first_argument, command.argument_count);
  }

  // After kMalformed: what should have been at position().
  std::string_view expected() const { return expected_; }

  // After a failure in an argument or its line end: its bytes before position(). Otherwise empty.
  std::string_view open_argument() const { return open_argument_; }

  // These two find commands among damaged bytes.

  // The offset of the first command that follows a line end, or npos.
  static std::size_t FindCommand(std::string_view text);
  // Empty unless `text` starts with a command, which may break off after its name.
  std::string_view CommandName(std::string_view text);

 private:
  // Each of these returns false once it has set `outcome_` to a failure.
  bool TakeEntry();
  bool TakeAnnotation();
  bool TakeCommand(std::uint64_t max_arguments = UINT64_MAX);
  bool TakeArgument();
  bool TakeLength(std::uint64_t& length);
  bool TakeLineEnd();
  bool Take(char byte, std::string_view name);
  bool Fail(std::string_view expected);
  bool FailAt(std::size_t position, std::string_view expected);

  void Start(std::string_view text);
  bool NextIs(char byte) const { return position_ < text_.size() && text_[position_] == byte; }

  std::string_view text_;
  std::size_t position_ = 0;
  Outcome outcome_ = Outcome::kWhole;
  std::vector<std::string_view> arguments_;
  std::vector<Command> commands_;
  std::string_view expected_;
  std::string_view open_argument_;
};

}  // namespace footfall::aof
