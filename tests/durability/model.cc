#include "durability/model.h"

#include <span>
#include <stdexcept>
#include <utility>

namespace footfall::test {

void Model::Apply(const Words& command) {
  const std::string& name = command[0];
  const StoredKey key = {database_, command.size() > 1 ? command[1] : ""};
  if (name == "SELECT") {
    database_ = std::stoi(command[1]);
  } else if (name == "SET") {  // SET key value [PXAT deadline]
    contents_[key] = {command[2], command.size() > 3 ? std::stoll(command[4]) : -1};
  } else if (name == "APPEND") {
    contents_[key].bytes += command[2];
  } else if (name == "INCR" || name == "INCRBY") {
    std::string& bytes = contents_[key].bytes;
    bytes = std::to_string(std::stoll("0" + bytes) + (name == "INCR" ? 1 : std::stoll(command[2])));
  } else if (name == "PFADD") {
    Sketch sketch = ReadSketch(key.name);
    for (const std::string& visitor : std::span(command).subspan(2)) sketch.Add(visitor);
    contents_[key].bytes = DenseBytes(sketch);
  } else if (name == "PFMERGE") {
    Sketch sketch;
    for (const std::string& source : std::span(command).subspan(1))
      sketch.Merge(ReadSketch(source));
    contents_[key].bytes = DenseBytes(sketch);
  } else if (name == "PEXPIREAT" || name == "PERSIST") {
    if (!contents_.contains(key)) return;
    contents_[key].deadline_ms = name == "PERSIST" ? -1 : std::stoll(command[2]);
  } else if (name == "DEL") {
    contents_.erase(key);
  } else if (name == "RENAME") {
    Move(key, {database_, command[2]});
  } else if (name == "MOVE") {
    const StoredKey target = {std::stoi(command[2]), key.name};
    if (!contents_.contains(target)) Move(key, target);
  } else if (name == "SWAPDB") {
    SwapDatabases(std::stoi(command[1]), std::stoi(command[2]));
  } else if (name == "FLUSHDB") {
    std::erase_if(contents_, [&](const auto& entry) { return entry.first.database == database_; });
  } else {
    throw std::logic_error("the model does not know " + name);
  }
}

Sketch Model::ReadSketch(const std::string& name) const {
  const auto found = contents_.find({database_, name});
  return found == contents_.end() ? Sketch() : Sketch::FromRedisBytes(found->second.bytes).value();
}

void Model::Move(const StoredKey& from, const StoredKey& to) {
  if (auto node = contents_.extract(from)) contents_[to] = std::move(node.mapped());
}

void Model::SwapDatabases(int first, int second) {
  for (auto& [key, value] : std::exchange(contents_, {})) {
    const int database = key.database == first    ? second
                         : key.database == second ? first
                                                  : key.database;
    contents_[{database, key.name}] = std::move(value);
  }
}

std::string DenseBytes(const Sketch& sketch) {
  constexpr std::size_t kHeaderSize = 16;
  constexpr std::size_t kDenseSize = kHeaderSize + 16'384 * 6 / 8;
  std::string empty = "HYLL";
  empty.resize(kDenseSize);
  Sketch dense = Sketch::FromRedisBytes(empty).value();
  dense.Merge(sketch);
  return dense.ToRedisBytes().replace(0, kHeaderSize, empty, 0, kHeaderSize);
}

Contents WithDenseSketches(Contents contents) {
  for (auto& [key, value] : contents) {
    if (const auto sketch = Sketch::FromRedisBytes(value.bytes)) value.bytes = DenseBytes(*sketch);
  }
  return contents;
}

}  // namespace footfall::test
