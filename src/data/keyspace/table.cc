#include "data/keyspace/table.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "data/keyspace/directory.h"

namespace footfall::keyspace {
namespace {

constexpr int kMinIndexBits = 2;
constexpr int kMaxIndexBits = 32;
constexpr std::size_t kBucketsPerEntryToShrink = 8;
// Enough that a resize ends long before the next is due, so a scan never meets a sparse table.
constexpr int kBoundaryStepsPerChange = 16;

}  // namespace

// The heads are cleared as the boundary reaches them, so that a large resize has no long pause.
template <typename Node>
HashTable<Node>::BucketArray::BucketArray(int index_bits)
    : heads_(std::make_unique_for_overwrite<Node*[]>(std::size_t{1} << index_bits)),
      shift_(32 - index_bits) {}

template <typename Node>
HashTable<Node>::HashTable() : buckets_(kMinIndexBits) {
  std::fill_n(&buckets_.HeadFor(0), buckets_.count(), nullptr);
}

template <typename Node>
HashTable<Node>::~HashTable() {
  for (Position at = 0; at < kEnd;)
    at = VisitBucket(at, [](Node& entry) { typename Node::Deleter()(&entry); });
}

template <typename Node>
Node& HashTable<Node>::Insert(typename Node::Owner entry) {
  Node& inserted = *entry.release();
  Link(inserted);
  ++size_;
  ResizeALittle();
  return inserted;
}

template <typename Node>
typename Node::Owner HashTable<Node>::Extract(Node& entry) {
  Node** link = &ArrayFor(entry.hash_).HeadFor(entry.hash_);
  while (*link != &entry) link = &(*link)->next_in_bucket_;
  *link = entry.next_in_bucket_;
  --size_;
  ResizeALittle();
  return typename Node::Owner(&entry);
}

template <typename Node>
typename HashTable<Node>::Position HashTable<Node>::VisitBucket(
    Position from, absl::FunctionRef<void(Node&)> visit) const {
  const BucketArray& array = ArrayFor(from);
  for (Node* next = array.HeadFor(from); next != nullptr;) {
    Node& entry = *std::exchange(next, next->next_in_bucket_);
    if (entry.hash_ >= from) visit(entry);
  }
  return (from | (array.hashes_per_bucket() - 1)) + 1;
}

// Tries random buckets until one has entries, and gives each of those the same chance.
template <typename Node>
Node& HashTable<Node>::RandomEntry() const {
  Node* chosen = nullptr;
  for (std::uint64_t seen = 0; chosen == nullptr;) {
    const Position hash = RandomNumber() % kEnd;
    for (Node* at = ArrayFor(hash).HeadFor(hash); at != nullptr; at = at->next_in_bucket_) {
      if (++seen == 1 || RandomNumber() % seen == 0) chosen = at;
    }
  }
  return *chosen;
}

template <typename Node>
void HashTable<Node>::Link(Node& entry) {
  entry.next_in_bucket_ = std::exchange(ArrayFor(entry.hash_).HeadFor(entry.hash_), &entry);
}

template <typename Node>
void HashTable<Node>::ResizeALittle() {
  if (next_.count() == 0) {
    const int bits = buckets_.index_bits();
    if (size_ > buckets_.count() && bits < kMaxIndexBits) {
      next_ = BucketArray(bits + 1);
    } else if (size_ < buckets_.count() / kBucketsPerEntryToShrink) {
      next_ = BucketArray(std::max(bits - 2, kMinIndexBits));
    }
  }
  if (next_.count() > 0) PrefetchPastBoundary();
  for (int step = 0; step < kBoundaryStepsPerChange && next_.count() > 0; ++step) AdvanceBoundary();
}

// The first entry of each bucket that is about to move, and then the second, so that their cache
// misses overlap.
template <typename Node>
void HashTable<Node>::PrefetchPastBoundary() const {
  const Position stride = buckets_.hashes_per_bucket();
  const Position end = std::min(boundary_ + kBoundaryStepsPerChange * stride, kEnd);
  const auto prefetch = [](const Node* entry) {
    Prefetch(AddressOf(entry));
    Prefetch(AddressOf(entry) + sizeof(Node) - 1);
  };
  for (Position at = boundary_; at < end; at += stride) prefetch(buckets_.HeadFor(at));
  for (Position at = boundary_; at < end; at += stride) {
    if (const Node* first = buckets_.HeadFor(at)) prefetch(first->next_in_bucket_);
  }
}

// Moves by one bucket of the smaller array, so the boundary never cuts a bucket of either.
template <typename Node>
void HashTable<Node>::AdvanceBoundary() {
  const Position begin = boundary_;
  boundary_ += std::max(buckets_.hashes_per_bucket(), next_.hashes_per_bucket());
  for (Position at = begin; at < boundary_; at += next_.hashes_per_bucket()) {
    next_.HeadFor(at) = nullptr;
  }
  for (Position at = begin; at < boundary_; at += buckets_.hashes_per_bucket()) {
    for (Node* next = buckets_.HeadFor(at); next != nullptr;) {
      Link(*std::exchange(next, next->next_in_bucket_));
    }
  }
  if (boundary_ == kEnd) {
    buckets_ = std::exchange(next_, {});
    boundary_ = 0;
  }
}

template class HashTable<Entry>;
template class HashTable<Prefix>;

}  // namespace footfall::keyspace
