#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {

struct Page {
  int status;
  std::string headers;
  std::string body;
};

// A real server with its HTTP port on.
class HttpTest : public testing::Test {
 protected:
  void Start(std::string_view flags = "") {
    server_.Start(Split(fmt::format("--bind 127.0.0.1 --http-port {} {}", port_.number(), flags)));
  }

  Page Exchange(std::string_view request) const {
    Client client = Client::OverTcp("127.0.0.1", port_.number());
    client.Send(request);
    const std::string all = client.ReadUntilClosed();
    const std::size_t gap = all.find("\r\n\r\n");
    if (gap == std::string::npos) return {};
    return {std::stoi(all.substr(sizeof "HTTP/1.1")), all.substr(0, gap), all.substr(gap + 4)};
  }

  // `headers` each end in CRLF.
  Page Get(std::string_view target, std::string_view headers = "Host: localhost\r\n") const {
    return Exchange(fmt::format("GET {} HTTP/1.1\r\n{}Connection: close\r\n\r\n", target, headers));
  }

  Reply Run(std::string_view line) const { return server_.Connect().Run(line); }

  ReservedPort port_;
  FootfallProcess server_;
};

}  // namespace footfall::test
