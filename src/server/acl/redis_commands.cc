#include "server/acl/redis_commands.h"

#include <algorithm>
#include <cstddef>

namespace footfall::acl {
namespace {

// The names in these lists are those that COMMAND LIST gives in Redis 8.8 and Valkey 9.1.
constexpr std::string_view kPlainCommands =
    "append arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen "
    "armget armset arnext arop arring arscan arseek arset asking auth bgrewriteaof bgsave "
    "bitcount bitfield bitfield_ro bitop bitpos blmove blmpop blpop brpop brpoplpush bzmpop "
    "bzpopmax bzpopmin clusterscan copy dbsize debug decr decrby del delex delifeq digest discard "
    "dump echo eval eval_ro evalsha evalsha_ro exec exists expire expireat expiretime failover "
    "fcall fcall_ro flushall flushdb geoadd geodist geohash geopos georadius georadius_ro "
    "georadiusbymember georadiusbymember_ro geosearch geosearchstore get getbit getdel getex "
    "getrange getset hdel hello hexists hexpire hexpireat hexpiretime hget hgetall hgetdel hgetex "
    "hincrby hincrbyfloat hkeys hlen hmget hmset hpersist hpexpire hpexpireat hpexpiretime hpttl "
    "hrandfield hscan hset hsetex hsetnx hstrlen httl hvals incr incrby incrbyfloat increx info "
    "keys lastsave lcs lindex linsert llen lmove lmpop lolwut lpop lpos lpush lpushx lrange lrem "
    "lset ltrim mget migrate monitor move mset msetex msetnx multi persist pexpire pexpireat "
    "pexpiretime pfadd pfcount pfdebug pfmerge pfselftest ping psetex psubscribe psync pttl "
    "publish punsubscribe quit randomkey readonly readwrite rename renamenx replconf replicaof "
    "reset restore restore-asking role rpop rpoplpush rpush rpushx sadd save scan scard sdiff "
    "sdiffstore select set setbit setex setnx setrange shutdown sinter sintercard sinterstore "
    "sismember slaveof smembers smismember smove sort sort_ro spop spublish srandmember srem "
    "sscan ssubscribe strlen subscribe substr sunion sunionstore sunsubscribe swapdb sync time "
    "touch trimslots ttl type unlink unsubscribe unwatch vadd vcard vdim vemb vgetattr vinfo "
    "vismember vlinks vrandmember vrange vrem vsetattr vsim wait waitaof watch xack xackdel xadd "
    "xautoclaim xcfgset xclaim xdel xdelex xidmprecord xlen xnack xpending xrange xread "
    "xreadgroup xrevrange xsetid xtrim zadd zcard zcount zdiff zdiffstore zincrby zinter "
    "zintercard zinterstore zlexcount zmpop zmscore zpopmax zpopmin zrandmember zrange "
    "zrangebylex zrangebyscore zrangestore zrank zrem zremrangebylex zremrangebyrank "
    "zremrangebyscore zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan zscore zunion "
    "zunionstore";

struct Container {
  std::string_view name;
  std::string_view subcommands;
};

constexpr Container kContainers[] = {
    {"acl", "cat deluser dryrun genpass getuser help list load log save setuser users whoami"},
    {"client",
     "caching capa getname getredir help id import-source info kill list no-evict no-touch "
     "pause reply setinfo setname tracking trackinginfo unblock unpause"},
    {"cluster",
     "addslots addslotsrange bumpepoch cancelslotmigrations count-failure-reports "
     "countkeysinslot delslots delslotsrange failover flushslot flushslots forget "
     "getkeysinslot getslotmigrations help info keyslot links meet migrateslots migration myid "
     "myshardid nodes replicas replicate reset saveconfig set-config-epoch setslot shards "
     "slaves slot-stats slots syncslots"},
    {"commandlog", "get help len reset"},
    {"command", "count docs getkeys getkeysandflags help info list"},
    {"config", "get help resetstat rewrite set"},
    {"function", "delete dump flush help kill list load restore stats"},
    {"hotkeys", "get help reset start stop"},
    {"latency", "doctor graph help histogram history latest reset"},
    {"memory", "doctor help malloc-stats purge stats usage"},
    {"module", "help list load loadex unload"},
    {"object", "encoding freq help idletime refcount"},
    {"pubsub", "channels help numpat numsub shardchannels shardnumsub"},
    {"script", "debug exists flush help kill load show"},
    {"slowlog", "get help len reset"},
    {"xgroup", "create createconsumer delconsumer destroy help setid"},
    {"xinfo", "consumers groups help stream"},
};

// The modules that Redis 8 bundles name their commands MODULE.VERB. None of ours starts so.
constexpr std::string_view kModulePrefixes =
    "_ft bf cf cms ft json search tdigest timeseries topk ts";

bool ListHas(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    const std::string_view first = list.substr(0, list.find(' '));
    if (first == word) return true;
    list.remove_prefix(std::min(first.size() + 1, list.size()));
  }
  return false;
}

const Container* FindContainer(std::string_view name) {
  const Container* found = std::ranges::find(kContainers, name, &Container::name);
  return found == std::end(kContainers) ? nullptr : found;
}

}  // namespace

bool IsRedisCommand(std::string_view name) {
  if (const std::size_t bar = name.find('|'); bar != std::string_view::npos) {
    const Container* container = FindContainer(name.substr(0, bar));
    return container != nullptr && ListHas(container->subcommands, name.substr(bar + 1));
  }
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
    return ListHas(kModulePrefixes, name.substr(0, dot));
  }
  return ListHas(kPlainCommands, name) || HasSubcommandsInRedis(name);
}

bool HasSubcommandsInRedis(std::string_view command) { return FindContainer(command) != nullptr; }

}  // namespace footfall::acl
