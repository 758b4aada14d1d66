// What INFO and CLUSTER INFO report. As text, a field is a line with one value or several parts:
//
//   connected_clients:3
//   db0:keys=2,expires=0,avg_ttl=0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace footfall::resp {

// A decimal is held as text, which fixes its number of digits.
using InfoValue = std::variant<std::int64_t, std::uint64_t, std::string>;

struct InfoField {
  std::string name;
  InfoValue value;  // Unused if there are parts.
  std::vector<std::pair<std::string_view, InfoValue>> parts;
};

class InfoFields {
 public:
  void Add(std::string name, InfoValue value) {
    fields_.push_back({.name = std::move(name), .value = std::move(value)});
  }
  void AddParts(std::string name, decltype(InfoField::parts) parts) {
    fields_.push_back({.name = std::move(name), .parts = std::move(parts)});
  }
  // Adds the figure, and its form for people.
  void AddBytes(const std::string& name, std::uint64_t bytes);

  // In the order of adding.
  const std::vector<InfoField>& all() const { return fields_; }
  std::string ToText() const;

 private:
  std::vector<InfoField> fields_;
};

}  // namespace footfall::resp
