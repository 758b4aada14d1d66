// A chained hash table indexed by the hash's top bits, so that buckets are in hash order at any
// size. Two things follow. A resize is a boundary that moves through the hashes a little at a
// time: those below it are in the new array and the rest in the old one. And a scan's position is
// just the next hash, which means the same whatever the size has become.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <absl/functional/function_ref.h>

#include "base/prefetch.h"
#include "base/short_text.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/key.h"

namespace footfall::keyspace {

// A Node has `name()`, `hash_`, `next_in_bucket_`, an `Owner` and a `Deleter`.
template <typename Node>
class HashTable {
 public:
  // A hash, or kEnd.
  using Position = std::uint64_t;
  static constexpr Position kEnd = Position{1} << 32;

  HashTable();
  HashTable(const HashTable&) = delete;
  HashTable& operator=(const HashTable&) = delete;
  ~HashTable();

  std::size_t size() const { return size_; }
  std::size_t allocated_bytes() const { return (buckets_.count() + next_.count()) * sizeof(void*); }

  Node* Find(const Key& key) const {
    Node* entry = ArrayFor(key.hash).HeadFor(key.hash);
    while (entry != nullptr && !Matches(*entry, key)) entry = entry->next_in_bucket_;
    return entry;
  }

  // Also moves it to the front of its bucket, so that a popular key is found with one cache miss.
  Node* FindAndPromote(const Key& key) {
    Node*& head = ArrayFor(key.hash).HeadFor(key.hash);
    Node** link = &head;
    while (*link != nullptr && !Matches(**link, key)) link = &(*link)->next_in_bucket_;
    Node* entry = *link;
    if (entry != nullptr && entry != head) {
      *link = entry->next_in_bucket_;
      entry->next_in_bucket_ = std::exchange(head, entry);
    }
    return entry;
  }

  // During a resize, the count is the one from before.
  std::size_t bucket_count() const { return buckets_.count(); }
  Node* FirstInBucket(std::uint32_t hash) const { return ArrayFor(hash).HeadFor(hash); }
  static Node* NextInBucket(const Node& entry) { return entry.next_in_bucket_; }

  // Where the buckets are, for prefetching.
  struct Addresses {
    void PrefetchBucket(std::uint32_t hash) const {
      Prefetch(heads + (Position{hash} >> shift) * sizeof(void*));
    }

    std::uintptr_t heads = 0;
    int shift = 32;
  };
  Addresses addresses() const {
    return {AddressOf(&buckets_.HeadFor(0)), 32 - buckets_.index_bits()};
  }

  // The entry's name must not be in the table.
  Node& Insert(typename Node::Owner entry);
  typename Node::Owner Extract(Node& entry);

  // Visits the entries from `from` to the end of its bucket, and returns the position after them.
  // Going from 0 to kEnd visits exactly once each entry that was there throughout. `visit` must
  // not insert, extract or look up any other entry.
  Position VisitBucket(Position from, absl::FunctionRef<void(Node&)> visit) const;

  // The table must not be empty.
  Node& RandomEntry() const;

 private:
  class BucketArray {
   public:
    BucketArray() = default;
    explicit BucketArray(int index_bits);

    std::size_t count() const { return heads_ == nullptr ? 0 : kEnd >> shift_; }
    int index_bits() const { return 32 - shift_; }
    Position hashes_per_bucket() const { return Position{1} << shift_; }
    Node*& HeadFor(Position hash) const { return heads_[hash >> shift_]; }

   private:
    std::unique_ptr<Node*[]> heads_;
    int shift_ = 32;
  };

  static bool Matches(const Node& entry, const Key& key) {
    return entry.hash_ == key.hash && AreSameShort(entry.name(), key.name);
  }
  const BucketArray& ArrayFor(Position hash) const { return hash < boundary_ ? next_ : buckets_; }
  void Link(Node& entry);
  void ResizeALittle();
  void PrefetchPastBoundary() const;
  void AdvanceBoundary();

  BucketArray buckets_;
  BucketArray next_;  // Empty unless a resize is under way.
  Position boundary_ = 0;
  std::size_t size_ = 0;
};

using Table = HashTable<Entry>;

}  // namespace footfall::keyspace
