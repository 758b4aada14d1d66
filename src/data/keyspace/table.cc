#include "data/keyspace/table.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace footfall::keyspace {
namespace {

constexpr int kMinIndexBits = 2;
constexpr int kMaxIndexBits = 32;
constexpr std::size_t kBucketsPerEntryToShrink = 8;
// Enough that a resize ends long before the next is due, so a scan never meets a sparse table.
constexpr int kBoundaryStepsPerChange = 16;

}  // namespace

// The heads are cleared as the boundary reaches them, so that a large resize has no long pause.
Table::BucketArray::BucketArray(int index_bits)
    : heads_(std::make_unique_for_overwrite<Entry*[]>(std::size_t{1} << index_bits)),
      shift_(32 - index_bits) {}

Table::Table() : buckets_(kMinIndexBits) {
  std::fill_n(&buckets_.HeadFor(0), buckets_.count(), nullptr);
}

Table::~Table() {
  for (Position at = 0; at < kEnd;)
    at = VisitBucket(at, [](Entry& entry) { Entry::Deleter()(&entry); });
}

Entry& Table::Insert(Entry::Owner entry) {
  Entry& inserted = *entry.release();
  Link(inserted);
  ++size_;
  ResizeALittle();
  return inserted;
}

Entry::Owner Table::Extract(Entry& entry) {
  Entry** link = &ArrayFor(entry.hash_).HeadFor(entry.hash_);
  while (*link != &entry) link = &(*link)->next_in_bucket_;
  *link = entry.next_in_bucket_;
  --size_;
  ResizeALittle();
  return Entry::Owner(&entry);
}

Table::Position Table::VisitBucket(Position from, absl::FunctionRef<void(Entry&)> visit) const {
  const BucketArray& array = ArrayFor(from);
  for (Entry* next = array.HeadFor(from); next != nullptr;) {
    Entry& entry = *std::exchange(next, next->next_in_bucket_);
    if (entry.hash_ >= from) visit(entry);
  }
  return (from | (array.hashes_per_bucket() - 1)) + 1;
}

// Tries random buckets until one has entries, and gives each of those the same chance.
Entry& Table::RandomEntry() const {
  Entry* chosen = nullptr;
  for (std::uint64_t seen = 0; chosen == nullptr;) {
    const Position hash = RandomNumber() % kEnd;
    for (Entry* at = ArrayFor(hash).HeadFor(hash); at != nullptr; at = at->next_in_bucket_) {
      if (++seen == 1 || RandomNumber() % seen == 0) chosen = at;
    }
  }
  return *chosen;
}

void Table::Link(Entry& entry) {
  entry.next_in_bucket_ = std::exchange(ArrayFor(entry.hash_).HeadFor(entry.hash_), &entry);
}

void Table::ResizeALittle() {
  if (next_.count() == 0) {
    const int bits = buckets_.index_bits();
    if (size_ > buckets_.count() && bits < kMaxIndexBits) {
      next_ = BucketArray(bits + 1);
    } else if (size_ < buckets_.count() / kBucketsPerEntryToShrink) {
      next_ = BucketArray(std::max(bits - 2, kMinIndexBits));
    }
  }
  for (int step = 0; step < kBoundaryStepsPerChange && next_.count() > 0; ++step) AdvanceBoundary();
}

// Moves by one bucket of the smaller array, so the boundary never cuts a bucket of either.
void Table::AdvanceBoundary() {
  const Position begin = boundary_;
  boundary_ += std::max(buckets_.hashes_per_bucket(), next_.hashes_per_bucket());
  for (Position at = begin; at < boundary_; at += next_.hashes_per_bucket()) {
    next_.HeadFor(at) = nullptr;
  }
  for (Position at = begin; at < boundary_; at += buckets_.hashes_per_bucket()) {
    for (Entry* next = buckets_.HeadFor(at); next != nullptr;) {
      Link(*std::exchange(next, next->next_in_bucket_));
    }
  }
  if (boundary_ == kEnd) {
    buckets_ = std::exchange(next_, {});
    boundary_ = 0;
  }
}

}  // namespace footfall::keyspace
