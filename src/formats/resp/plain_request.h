// A quick reader for the requests that nearly all clients send. It keeps no state, so it can read
// ahead. RequestParser reads the same bytes in the same way, and all the others.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace footfall::resp {

struct PlainRequest {
  std::size_t argument_count = 0;
  std::size_t bytes = 0;
};

// Reads a whole array whose count and lengths have at most four digits, and whose arguments fit in
// `room`. Anything else, be it valid or not, has no arguments.
PlainRequest ReadPlainRequest(std::string_view input, std::span<std::string_view> room);

}  // namespace footfall::resp
