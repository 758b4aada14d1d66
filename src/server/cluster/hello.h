// What a node says of itself when another asks with PEER HELLO.
#pragma once

#include <string>

#include "formats/resp/writer.h"
#include "server/remote/reply.h"

namespace footfall::cluster {

struct Hello {
  // It accepts untrusted replies.
  static Hello From(const remote::Reply& reply);
  void WriteTo(resp::Writer& reply) const;
  bool operator==(const Hello&) const = default;

  bool leads = false;  // It is a primary that takes writes.
  int port = 0;
  int tls_port = 0;
  std::string move_id;  // Of the move in which it is giving slots away, if any.
  // Only from one that leads, and only while all of it is safely stored. `has_map` is false for one
  // that needs to be told.
  bool has_map = false;
  std::string map;
};

}  // namespace footfall::cluster
