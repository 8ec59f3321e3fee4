#include "io/genotypes/call_symbols.hpp"

namespace winnow {
namespace {

constexpr Index longest_key = 7;

std::uint64_t key_of(std::string_view text) {
  std::uint64_t key = 1;
  for (const char byte : text) key = key << 8 | static_cast<std::uint8_t>(byte);
  return key;
}

}  // namespace

Index CallSymbols::slot_of(std::uint64_t key) const {
  Index slot = key * 0x9e3779b97f4a7c15 >> 54;
  while (keys_[slot] != key && keys_[slot] != 0) slot = (slot + 1) % keys_.size();
  return slot;
}

Index CallSymbols::add(Symbol symbol) {
  const Index number = all_.size();
  numbers_.emplace(symbol.text, number);
  const std::string_view text = all_.emplace_back(std::move(symbol)).text;
  if (number >= most_in_a_byte || text.size() > longest_key || text.starts_with('"')) return number;
  if (text.size() == 1) of_byte_[static_cast<std::uint8_t>(text[0])] = number;
  const Index slot = slot_of(key_of(text));
  keys_[slot] = key_of(text);
  of_slot_[slot] = number;
  return number;
}

bool CallSymbols::scan(std::string_view row, char separator, Index words,
                       std::span<std::uint8_t> numbers) const {
  const char* at = row.data();
  const char* end = at + row.size();
  for (std::uint8_t& number : numbers) {
    if (at + 1 < end && at[1] == separator && *at != separator) {
      number = of_byte_[static_cast<std::uint8_t>(*at)];
      if (number != most_in_a_byte) {
        at += 2;
        continue;
      }
    }
    if (at > end) return false;
    if (at < end && *at == ' ') ++at;
    const char* first = at;
    for (Index left = words; at < end && (*at != separator || --left > 0);) ++at;
    const std::string_view text(first, at++);
    const Index slot = slot_of(key_of(text));
    if (text.size() > longest_key || keys_[slot] == 0 || (text.empty() && separator == ' '))
      return false;
    number = of_slot_[slot];
  }
  return at >= end;
}

}  // namespace winnow
