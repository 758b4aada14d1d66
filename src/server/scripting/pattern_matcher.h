// Lua 5.1's patterns, with its results and its errors. They backtrack, which can take exponential
// time, and Lua's own matcher cannot be interrupted. This one charges its steps to the script.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include <lua.hpp>

namespace footfall::scripting {

// Matches one pattern against one text. Any member may raise a Lua error.
class PatternMatcher {
 public:
  // The pattern ends at its first zero byte. A `^` at its start is the caller's business.
  PatternMatcher(lua_State* lua, std::string_view text, std::string_view pattern);

  // Where the match that starts at `start` ends, if there is one.
  std::optional<std::size_t> MatchAt(std::size_t start);

  // These three are about the latest match. With no captures, the whole of it is capture 0.
  std::string_view matched() const { return text_.substr(start_, end_ - start_); }
  int capture_count() const { return capture_count_; }
  void PushCapture(int index) const;
  // Returns how many it pushed.
  int PushCaptures() const;

 private:
  struct Capture {
    enum Kind { kOpen, kClosed, kPosition };

    Kind kind;
    std::size_t start;
    std::size_t end;
  };

  // `at` is a place in the text, and `rest` is what is left of the pattern. These tell whether all
  // of it matches.
  bool Match(std::size_t at, std::string_view rest);
  bool OpenCapture(std::size_t at, std::string_view rest);
  bool CloseCapture(std::size_t at, std::string_view rest);
  bool MatchMost(std::size_t at, std::string_view single, std::size_t fewest, std::size_t most,
                 std::string_view rest);
  bool MatchFewest(std::size_t at, std::string_view single, std::string_view rest);

  // These move past one item that has no alternatives, and tell whether it matched.
  bool PassBalanced(std::size_t& at, std::string_view& rest);
  bool PassFrontier(std::size_t at, std::string_view& rest);
  bool PassBackReference(std::size_t& at, std::string_view& rest);

  // Takes what stands for a single byte: itself, `.`, a class such as `%a`, or a set.
  std::string_view TakeSingle(std::string_view& rest);
  bool Accepts(std::string_view single, std::size_t at);

  void Charge(std::size_t steps);
  [[noreturn]] void Fail(const char* message) const;

  lua_State* const lua_;
  const std::string_view text_;
  const std::string_view pattern_;
  std::size_t uncharged_steps_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  int capture_count_ = 0;
  std::array<Capture, LUA_MAXCAPTURES> captures_{};
};

}  // namespace footfall::scripting
