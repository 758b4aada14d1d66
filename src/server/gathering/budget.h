#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>

namespace footfall::gathering {

// For the questions and answers of all of a node's reads, and so also of any one.
inline constexpr std::size_t kMostBytes = std::size_t{256} << 20;
inline constexpr std::string_view kTooLarge =
    "ERR that read needs more than the limit of 256 MiB from other groups; ask for fewer steps, "
    "days or rows";
inline constexpr std::string_view kNoRoom =
    "TRYAGAIN The reads that wait for other groups are at their limit of 256 MiB";

// The memory that reads may hold while they wait for other nodes. Thread-safe; its mutex is a leaf.
class Budget {
 public:
  // What one read holds. Its destructor gives it all back, so the budget must outlast it.
  class Account {
   public:
    explicit Account(Budget& budget) : budget_(budget) {}
    Account(const Account&) = delete;
    Account& operator=(const Account&) = delete;
    ~Account();

    // Gives the error if they do not fit, and then charges nothing.
    std::optional<std::string_view> Charge(std::size_t bytes);

   private:
    Budget& budget_;
    std::size_t held_bytes_ = 0;  // Under the budget's mutex.
  };

  explicit Budget(std::size_t most_bytes = kMostBytes) : most_bytes_(most_bytes) {}

 private:
  const std::size_t most_bytes_;
  std::mutex mutex_;
  std::size_t held_bytes_ = 0;
};

}  // namespace footfall::gathering
