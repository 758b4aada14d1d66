#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "formats/resp/buffer.h"

namespace footfall::resp {

enum class Protocol { kResp2 = 2, kResp3 = 3 };

// The fewest digits that give `value` back, laid out as Redis does: "3", "0.1", "1e-7", "inf".
std::string FormatDouble(double value);

// Encodes replies in the protocol that the client chose. RESP3's types fall back to RESP2's.
class Writer {
 public:
  Protocol protocol() const { return protocol_; }
  void set_protocol(Protocol protocol) { protocol_ = protocol; }
  Buffer& buffer() { return buffer_; }
  const Buffer& buffer() const { return buffer_; }

  void Ok() { buffer_.Append("+OK\r\n"); }
  void Simple(std::string_view text) { Line('+', text); }
  // `text` starts with its code, as in "ERR syntax error".
  void Error(std::string_view text) {
    error_code_ = text.substr(0, text.find(' '));
    Line('-', text);
  }
  void Integer(std::int64_t value) {
    if (value < 0 || value > 9) return Header(':', value);
    const char line[] = {':', static_cast<char>('0' + value), '\r', '\n'};
    buffer_.Append({line, sizeof line});
  }
  void Null() { buffer_.Append(resp3() ? "_\r\n" : "$-1\r\n"); }
  void NullArray() { buffer_.Append(resp3() ? "_\r\n" : "*-1\r\n"); }
  void Boolean(bool value) { resp3() ? Line('#', value ? "t" : "f") : Integer(value ? 1 : 0); }
  void Double(double value);
  void BigNumber(std::string_view digits) { resp3() ? Line('(', digits) : Bulk(digits); }

  void Bulk(std::string_view bytes) {
    if (!buffer_.overflowed()) bytes.copy(BulkToFill(bytes.size()).data(), bytes.size());
  }
  // Writes a string's frame and returns its content, to be filled before the next reply.
  std::span<char> BulkToFill(std::size_t size) { return Framed('$', size); }
  // Text that redis-cli prints as it is, without quotes or escapes. `format` is cut or padded to
  // three bytes.
  void Verbatim(std::string_view text, std::string_view format = "txt");

  // The elements follow; those of a map as key, value, key, value.
  void Array(std::size_t size) { Header('*', static_cast<std::int64_t>(size)); }
  void Set(std::size_t size) { Header(resp3() ? '~' : '*', static_cast<std::int64_t>(size)); }
  void Push(std::size_t size) { Header(resp3() ? '>' : '*', static_cast<std::int64_t>(size)); }
  void Map(std::size_t pairs);
  template <typename Range>
  void Strings(const Range& strings) {
    Array(strings.size());
    for (const std::string_view each : strings) Bulk(each);
  }
  // Writes a map's key, for the value to follow: `Field("proto").Integer(3)`.
  Writer& Field(std::string_view name) {
    Bulk(name);
    return *this;
  }

  // Adds the replies that `draft` holds, as if they had been written here.
  void Append(const Writer& draft) {
    buffer_.Append(draft.buffer_.view());
    if (draft.has_error_code()) error_code_ = draft.error_code_;
  }
  void Clear() {
    buffer_.Clear();
    error_code_.clear();
  }

  // The code of the latest error, until it is taken.
  bool has_error_code() const { return !error_code_.empty(); }
  std::string TakeErrorCode() { return std::exchange(error_code_, {}); }

 private:
  bool resp3() const { return protocol_ == Protocol::kResp3; }
  void Line(char type, std::string_view text);
  void Header(char type, std::int64_t number);
  std::span<char> Framed(char type, std::size_t size);

  Buffer buffer_;
  std::string error_code_;
  Protocol protocol_ = Protocol::kResp2;
};

}  // namespace footfall::resp
