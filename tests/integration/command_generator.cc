#include "integration/command_generator.h"

#include <utility>

#include "base/text.h"

namespace footfall::test {
namespace {

// A rule is "name: choice | choice ;", in redis-cli's quoting. In a choice, <name> stands for a
// rule, <name>? for it or nothing, <name>* for up to three of it, and #N for up to N visitors.
//
// Sketches and texts have keys of their own. That keeps APPEND and SETRANGE from damaging a sketch,
// which Footfall always refuses and Redis only sometimes.
//
// The good payloads are DUMP's of "ann" and 12. The bad ones have a wrong checksum, or a
// string that is cut short. No cursor has a leading space, which only Redis 8 takes.
constexpr std::string_view kGrammar = R"(
command: <sketch-command> | <sketch-command> | <string-command> | <string-command> |
  <counter-command> | <key-command> | <expiry-command> | <database-command> | <other-command> ;

sketch: uv:mon | uv:tue | uv:wed | {uv}:thu | {uv}:fri | {uv}:week ;
text: a | b | ab | hits | {uv}:hits | "" | "a\x00\r\n\xff" | "a*[b]" | <long-text> ;
key: <sketch> | <text> ;
long-text: "a text of more than sixty-four bytes, a text of more than sixty-four bytes, and so on" ;
value: <integer> | <float> | <long-text> | ann | "" | "\x00\xfe\r\n" | HYLL ;
integer: <small> | <small> | <small> | <large> | <not-integer> ;
small: 0 | 1 | -1 | 2 | 5 | -3 | 12 | 127 | 128 | -129 | 300 ;
large: 32768 | 2147483647 | -2147483649 | 4294967296 | 9223372036854775806 |
  9223372036854775807 | -9223372036854775807 | -9223372036854775808 ;
not-integer: "" | ten | 1.0 | +1 | 01 | -0 | - | " 1" | "1 " | "1\x00" | 0x10 | 1e3 |
  9223372036854775808 | -9223372036854775809 ;
float: 0.1 | -0.1 | 2.5 | .5 | 5. | -0.0 | 3.0e3 | 1e-17 | 1e-20 | 1e30 | -1e30 | 1e4932 | 1e5000 |
  1e-5000 | 0x1.8p1 | inf | -inf | nan | 1,5 | 1e | 123456789.123456789 ;

sketch-command: <pfadd> | <pfadd> | <pfadd> | <pfadd> | PFCOUNT <sketch> | PFCOUNT <sketch> |
  PFCOUNT <sketch> <sketch>* | PFMERGE <sketch> <sketch>* | DEL <sketch> <sketch>? |
  <sketch-as-string> ;
pfadd: PFADD <sketch> <visitors> ;
visitors: <value>* | #1 | #3 | #10 | #10 | #40 | #40 | #200 | #200 | <crowd> ;
crowd: #400 | #400 | #1500 | #1500 | #6000 ;
sketch-as-string: DUMP <sketch> | DUMP <sketch> | STRLEN <sketch> | GETRANGE <sketch> 0 15 |
  PFCOUNT <key> <key>? | COPY <sketch> <sketch> REPLACE | RENAME <sketch> <sketch> ;

string-command: GET <key> | GETDEL <key> | GETEX <key> <getex-option>? <getex-option>? |
  GETSET <text> <value> | SET <key> <value> | SET <text> <value> <set-option>* |
  SET <text> <value> <set-option>* | SETNX <text> <value> | SETEX <text> <seconds> <value> |
  PSETEX <text> <milliseconds> <value> | MGET <key> <key>* | MSET <pair> <pair>* |
  MSETNX <pair> <pair>? | STRLEN <text> | APPEND <text> <value> |
  SETRANGE <text> <offset> <value> | GETRANGE <text> <integer> <integer> |
  SUBSTR <text> <integer> <integer> ;
pair: <text> <value> ;
offset: <small> | <small> | <small> | <not-integer> | 536870912 | 9223372036854775807 ;
set-option: NX | XX | GET | KEEPTTL | <lifetime> | <lifetime> | <misplaced> ;
getex-option: PERSIST | <lifetime> | <lifetime> | <lifetime> | <misplaced> ;
lifetime: EX <seconds> | PX <milliseconds> | EXAT <unix-seconds> | PXAT <unix-milliseconds> ;
misplaced: EX | PXAT | NX | GT | GET | PERSIST | KEEPTTL | REPLACE | nonsense | "" ;

counter-command: INCR <key> | DECR <key> | INCRBY <text> <integer> | DECRBY <text> <integer> |
  INCRBYFLOAT <key> <float> | INCRBYFLOAT <text> <integer> | SET <text> <integer> KEEPTTL ;

key-command: DEL <key> <key>* | UNLINK <key> <key>? | EXISTS <key> <key>* | TOUCH <key> <key>* |
  TYPE <key> | RENAME <two-keys> | RENAMENX <two-keys> | COPY <two-keys> <copy-option>* |
  MOVE <key> <database> | DUMP <key> | RESTORE <text> <restore-time> <payload> <restore-option>* |
  RESTORE <text> <unix-milliseconds> <payload> ABSTTL <restore-option>* ;
two-keys: <sketch> <sketch> | <text> <text> ;
copy-option: REPLACE | REPLACE | DB <database> | DB <database> | <misplaced> ;
restore-time: 0 | 0 | 86400000 | -1 | <not-integer> ;
restore-option: REPLACE | REPLACE | REPLACE | IDLETIME <integer> | FREQ <integer> | <misplaced> ;

expiry-command: EXPIRE <key> <seconds> <conditions> | PEXPIRE <key> <milliseconds> <conditions> |
  EXPIREAT <key> <unix-seconds> <conditions> | PEXPIREAT <key> <unix-milliseconds> <conditions> |
  TTL <key> | PTTL <key> | EXPIRETIME <key> | PEXPIRETIME <key> | PERSIST <key> ;
conditions: <condition>? | <condition>? | <condition>* ;
condition: NX | XX | GT | LT | GT | LT | <misplaced> ;
seconds: 86400 | 86400 | 604800 | 31536000 | 9223372036854776 | -9223372036854776 | <odd-time> ;
milliseconds: 86400000 | 86400000 | 604800000 | 31536000000 | <odd-time> ;
unix-seconds: 7300000000 | 7300000001 | 7400000000 | 9223372036854775 | 9223372036854776 | 1 |
  <odd-time> ;
unix-milliseconds: 7300000000000 | 7300000000499 | 7300000000500 | 7400000000000 |
  9223372036854775000 | 1 | <odd-time> ;
odd-time: 9223372036854775807 | 0 | -1 | -9223372036854775808 | <not-integer> ;

database-command: <listing> | <listing> | <listing> | <listing> | DBSIZE | RANDOMKEY |
  SELECT <database> | <whole-database> ;
whole-database: SWAPDB <database> <database> | SWAPDB <database> <database> |
  SWAPDB <database> <database> | FLUSHDB <flush-mode>? | FLUSHALL <flush-mode>? ;
listing: KEYS <glob> | SCAN 0 <scan-option>* | SCAN 0 MATCH <glob> COUNT 2 | SCAN <not-cursor> ;
database: 0 | 0 | 0 | 1 | 1 | 15 | 16 | -1 | <not-database> ;
not-database: <not-integer> | <large> ;
flush-mode: SYNC | ASYNC | <misplaced> ;
scan-option: MATCH <glob> | COUNT <small> | COUNT <not-integer> | TYPE STRING | TYPE HASH |
  <misplaced> ;
not-cursor: first | 1.5 | "0 " | 18446744073709551616 ;
glob: * | ? | ?? | a* | *b | *:* | uv:[mt]* | uv:[^m]?? | {uv}:[a-h]* | [b-a] | [a | [] | [^] |
  "a\\*\\[b\\]" | "a[\\*]*" | "*\\" | "a\x00*" | "*\xff" | *t*t*t* | A* | "" | hits ;

other-command: PING <value>? | ECHO <value> | HELLO | HELLO 4 | HELLO three ;

payload: <good-payload> | <good-payload> | <bad-payload> ;
good-payload: "\x00\x03ann\x09\x00\x41\xf3\x21\x97\xe1\xc6\x34\xd5" |
  "\x00\xc0\x0c\x09\x00\xec\xd8\xa9\x9d\x08\x82\xdf\x64" ;
bad-payload: "\x00\x03ann\x09\x00\x41\xf3\x21\x97\xe1\xc6\x34\x01" |
  "\x00\x30ann\x09\x00\xa6\xbc\x28\xa1\xb6\xf8\x2b\x25" | "" ;
)";

}  // namespace

CommandGenerator::CommandGenerator(std::uint64_t seed) : random_(seed) { Learn(kGrammar); }

Words CommandGenerator::Next(const std::string& rule) {
  Words command;
  Expand(rule, command);
  // Losing ABSTTL would make a time relative, which then overflows, races or escapes kFarFutureMs.
  if (command.size() > 4 && EqualsIgnoringCase(command[4], "absttl")) return command;
  // Now and then there are too few words, or too many.
  if (Below(40) == 0 && command.size() > 1) command.resize(1 + Below(command.size() - 1));
  if (Below(40) == 0) command.emplace_back("extra");
  return command;
}

void CommandGenerator::Learn(std::string_view grammar) {
  std::vector<Words>* choices = nullptr;
  for (std::string& word : Split(grammar)) {
    if (choices == nullptr) {
      word.pop_back();
      choices = &rules_[word];
      choices->emplace_back();
    } else if (word == "|") {
      choices->emplace_back();
    } else if (word == ";") {
      choices = nullptr;
    } else {
      choices->back().push_back(std::move(word));
    }
  }
}

void CommandGenerator::Expand(const std::string& rule, Words& command) {
  const std::vector<Words>& choices = rules_.at(rule);
  for (const std::string& word : choices[Below(choices.size())]) AddWord(word, command);
}

void CommandGenerator::AddWord(std::string word, Words& command) {
  if (word.starts_with('<')) {
    const std::string rule = word.substr(1, word.find('>') - 1);
    const std::size_t times = word.ends_with('?') ? Below(2) : word.ends_with('*') ? Below(4) : 1;
    for (std::size_t i = 0; i < times; ++i) Expand(rule, command);
  } else if (word.starts_with('#')) {
    const std::size_t count = 1 + Below(std::stoul(word.substr(1)));
    for (std::size_t i = 0; i < count; ++i) command.push_back(std::to_string(Below(100'000)));
  } else {
    const bool keyword = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos;
    if (keyword && Below(4) == 0) {
      for (char& letter : word) letter = Below(2) == 0 ? ToLower(letter) : letter;
    }
    command.push_back(std::move(word));
  }
}

}  // namespace footfall::test
