#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <utility>

#include "server/cluster/hello.h"
#include "server/migration/parts.h"

namespace footfall::migration {

// Asks every other node for its hello, a few times a second. A primary takes what is newer in
// another's map, and sends its own to one that is behind. A replica gets its map from its primary,
// and only stops serving slots that it hears have gone. For one thread.
class Greeter {
 public:
  // `own_hello` gives what this node would answer.
  Greeter(const Parts& parts, std::function<cluster::Hello()> own_hello)
      : parts_(parts), own_hello_(std::move(own_hello)) {}

  // Takes the locks, and waits for no node. True if some have yet to answer for the first time.
  bool Step();

 private:
  struct Greeting {
    std::future<remote::Peers::Answer> answer;
    // That of the transfer when the node was asked. An earlier hello cannot know of its move.
    std::string transfer_id;
    std::chrono::steady_clock::time_point next;
    bool has_ended_once = false;
  };

  void Hear(const config::Address& node, const std::string& group, Greeting& greeting);
  void Heed(const config::Address& node, const std::string& group, const cluster::Hello& hello,
            const std::string& transfer_id);

  const Parts& parts_;
  const std::function<cluster::Hello()> own_hello_;
  std::map<std::string, Greeting> greetings_;  // By the node's id.
};

}  // namespace footfall::migration
