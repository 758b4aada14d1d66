#include "data/keyspace/timing_wheel.h"

#include <algorithm>
#include <utility>

namespace footfall::keyspace {

void TimingWheel::Add(Entry& entry) {
  if (slots_ == nullptr) slots_ = std::make_unique<Slots>();
  // A slot that has already come up would not do so again for a whole turn.
  const std::int64_t second = std::max(entry.deadline_ms_ / 1000, next_second_);
  const std::int64_t turn = second / kSlotsPerTurn;
  Link(entry, turn < next_turn_ ? NearSlot(second) : FarSlot(turn));
}

void TimingWheel::SetAside(Entry& entry) {
  Remove(entry);
  Link(entry, aside_);
}

void TimingWheel::Link(Entry& entry, Entry*& head) {
  if (head != nullptr) head->link_in_wheel_ = &entry.next_in_wheel_;
  entry.next_in_wheel_ = std::exchange(head, &entry);
  entry.link_in_wheel_ = &head;
  ++size_;
}

void TimingWheel::Remove(Entry& entry) {
  if (turn_ == &entry) turn_ = entry.next_in_wheel_;
  *entry.link_in_wheel_ = entry.next_in_wheel_;
  if (entry.next_in_wheel_ != nullptr) entry.next_in_wheel_->link_in_wheel_ = entry.link_in_wheel_;
  --size_;
}

Entry* TimingWheel::NextExpired(std::int64_t now_ms, int& budget) {
  while (budget > 0 && (due_ != nullptr || OpenNextSlot(now_ms / 1000))) {
    --budget;
    Entry& entry = *due_;
    if (entry.IsExpired(now_ms)) return &entry;
    Remove(entry);
    Add(entry);
  }
  return nullptr;
}

bool TimingWheel::MayHaveExpired(std::int64_t now_ms) const {
  constexpr std::int64_t kMostSlotsWorthALook = 4;
  if (size_ == 0) return false;
  const std::int64_t now_second = now_ms / 1000;
  if (due_ != nullptr || takes_back_ || next_turn_ <= now_second / kSlotsPerTurn ||
      next_second_ > now_second || now_second - next_second_ >= kMostSlotsWorthALook)
    return true;
  for (std::int64_t second = next_second_; second <= now_second; ++second) {
    if (NearSlot(second) != nullptr) return true;
  }
  return false;
}

Entry& TimingWheel::NextInTurn() {
  constexpr std::int64_t kListCount = std::tuple_size_v<Slots>;
  while (turn_ == nullptr) {
    Entry* const last_lists[] = {due_, aside_};
    turn_ = next_list_ < kListCount ? (*slots_)[next_list_] : last_lists[next_list_ - kListCount];
    next_list_ = (next_list_ + 1) % (kListCount + 2);
  }
  return *std::exchange(turn_, turn_->next_in_wheel_);
}

// Moves the next slot that has come up and is not empty to `due_`.
bool TimingWheel::OpenNextSlot(std::int64_t now_second) {
  if (slots_ == nullptr) return false;
  // The clock may have jumped either way, and one turn covers any gap.
  next_second_ = std::clamp(next_second_, now_second - kSlotsPerTurn, now_second);
  const std::int64_t end_turn = now_second / kSlotsPerTurn + 1;
  next_turn_ =
      std::clamp(next_turn_, std::max<std::int64_t>(end_turn - kSlotsPerTurn, 0), end_turn);
  if (std::exchange(takes_back_, false)) due_ = std::exchange(aside_, nullptr);
  while (due_ == nullptr && next_second_ < now_second)
    due_ = std::exchange(NearSlot(next_second_++), nullptr);
  while (due_ == nullptr && next_turn_ < end_turn)
    due_ = std::exchange(FarSlot(next_turn_++), nullptr);
  if (due_ == nullptr) return false;
  due_->link_in_wheel_ = &due_;
  return true;
}

}  // namespace footfall::keyspace
