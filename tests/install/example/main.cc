// Reads visitors, one a line, and writes their sketch as Redis stores it:
//
//   example <visitors.txt | redis-cli -x SET uv:{home}:20261107
#include <footfall/sketch.h>

#include <iostream>
#include <string>

int main() {
  footfall::Sketch sketch;
  for (std::string visitor; std::getline(std::cin, visitor);) sketch.Add(visitor);
  std::cout << sketch.ToRedisBytes();
}
