#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace footfall::rows {

// One line of a breakdown, or of a list of series.
struct Line {
  std::string name;
  std::uint64_t visitors = 0;
  std::optional<std::uint64_t> views;
  bool is_partial = false;
};

enum class Order { kVisitors, kViews };

// Keeps the best lines of those that it is given. Ties go by name.
class Ranking {
 public:
  // `limit` must not be 0.
  Ranking(Order order, std::size_t limit) : order_(order), limit_(limit) {}

  Order order() const { return order_; }
  std::size_t limit() const { return limit_; }

  // A line whose visitors or views are fewer has no chance.
  std::uint64_t Threshold() const { return heap_.size() < limit_ ? 0 : ScoreOf(heap_.front()); }

  void Add(Line line) {
    heap_.push_back(std::move(line));
    std::ranges::push_heap(heap_, ComesBefore{order_});
    if (heap_.size() <= limit_) return;
    std::ranges::pop_heap(heap_, ComesBefore{order_});
    heap_.pop_back();
  }

  // The best first.
  std::vector<Line> TakeLines() {
    std::ranges::sort_heap(heap_, ComesBefore{order_});
    return std::move(heap_);
  }

 private:
  static std::uint64_t ScoreOf(const Line& line, Order order) {
    return order == Order::kVisitors ? line.visitors : line.views.value_or(0);
  }
  std::uint64_t ScoreOf(const Line& line) const { return ScoreOf(line, order_); }

  struct ComesBefore {
    bool operator()(const Line& a, const Line& b) const {
      const std::uint64_t own = ScoreOf(a, order);
      const std::uint64_t other = ScoreOf(b, order);
      return own != other ? own > other : a.name < b.name;
    }

    Order order;
  };

  Order order_;
  std::size_t limit_;
  std::vector<Line> heap_;  // The worst is at its front.
};

}  // namespace footfall::rows
