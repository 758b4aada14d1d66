#include "server/cluster/hello.h"

#include "base/numbers.h"

namespace footfall::cluster {

Hello Hello::From(const remote::Reply& reply) {
  const auto read_port = [&](std::string_view name) {
    const std::int64_t number = ParseInteger(reply.Field(name)).value_or(0);
    return number > 0 && number <= UINT16_MAX ? static_cast<int>(number) : 0;
  };
  return {.leads = reply.Field("leads") == "1",
          .port = read_port("port"),
          .tls_port = read_port("tls-port"),
          .move_id = std::string(reply.Field("move")),
          .has_map = reply.Field("has-map") == "1",
          .map = std::string(reply.Field("map"))};
}

void Hello::WriteTo(resp::Writer& reply) const {
  reply.Map(6);
  reply.Field("leads").Integer(leads ? 1 : 0);
  reply.Field("port").Integer(port);
  reply.Field("tls-port").Integer(tls_port);
  reply.Field("move").Bulk(move_id);
  reply.Field("has-map").Integer(has_map ? 1 : 0);
  reply.Field("map").Bulk(map);
}

}  // namespace footfall::cluster
