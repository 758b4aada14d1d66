#include "server/dispatch/other_type_commands.h"

#include <cstddef>
#include <string>

#include "base/text.h"

namespace footfall::dispatch {
namespace {

// In these lists, each name has a space on both sides.

// They fail on a string, and are then not logged.
constexpr std::string_view kLeaveStringsAlone =
    " ardel ardelrange arinsert armset arring arseek arset"
    " blmove blmpop blpop brpop brpoplpush linsert lmove lmpop lpop lpush lpushx lrem lset ltrim"
    " rpop rpoplpush rpush rpushx"
    " hdel hexpire hexpireat hgetdel hgetex hincrby hincrbyfloat hmset hpersist hpexpire hpexpireat"
    " hset hsetex hsetnx"
    " sadd smove spop srem"
    " bzmpop bzpopmax bzpopmin geoadd zadd zincrby zmpop zpopmax zpopmin zrem zremrangebylex"
    " zremrangebyrank zremrangebyscore"
    " xack xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xgroup xidmprecord xnack xreadgroup"
    " xsetid xtrim"
    " function vadd vrem vsetattr ";

constexpr std::string_view kReplaceFirstKey =
    " geosearchstore sdiffstore sinterstore sunionstore zdiffstore zinterstore zrangestore"
    " zunionstore ";

constexpr std::string_view kReplaceKeyAfterStore = " georadius georadiusbymember sort ";

bool IsListed(std::string_view name, std::string_view list) {
  return name.find(' ') == name.npos && list.find(' ' + ToLower(name) + ' ') != list.npos;
}

// The last STORE wins. The options of SORT that take a pattern may have "store" as that.
std::optional<std::string_view> KeyAfterStore(resp::Arguments options) {
  std::optional<std::string_view> key;
  for (std::size_t i = 0; i + 1 < options.size(); ++i) {
    if (IsListed(options[i], " store storedist ")) {
      key = options[++i];
    } else if (IsListed(options[i], " by get ")) {
      ++i;
    }
  }
  return key;
}

}  // namespace

bool IsForOtherType(std::string_view command_name) {
  return IsListed(command_name, kLeaveStringsAlone) || IsListed(command_name, kReplaceFirstKey) ||
         IsListed(command_name, kReplaceKeyAfterStore);
}

std::optional<std::string_view> KeyReplacedBy(resp::Arguments args) {
  if (args.size() < 3) return std::nullopt;
  if (IsListed(args[0], kReplaceFirstKey) || IsListed(args[0], " restore restore-asking "))
    return args[1];
  if (IsListed(args[0], " copy rename ")) return args[2];
  if (!IsListed(args[0], kReplaceKeyAfterStore)) return std::nullopt;
  return KeyAfterStore(args.subspan(EqualsIgnoringCase(args[0], "sort") ? 2 : 3));
}

}  // namespace footfall::dispatch
