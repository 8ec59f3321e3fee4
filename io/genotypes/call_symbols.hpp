#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// The distinct ways in which a table writes a call, numbered as they first appear.
class CallSymbols {
 public:
  struct Symbol {
    std::string text;
    std::string place;
  };
  static constexpr Index most_in_a_byte = 255;

  CallSymbols() { of_byte_.fill(most_in_a_byte); }

  const std::vector<Symbol>& all() const { return all_; }

  /// `place` is called only for a new one.
  template <class Place>
  Index number_of(std::string_view text, const Place& place) {
    const auto found = numbers_.find(text);
    return found == numbers_.end() ? add({std::string(text), place()}) : found->second;
  }

  /// Reads a row of short symbols that it knows, each of so many `words`. False if it meets
  /// anything else.
  bool scan(std::string_view row, char separator, Index words,
            std::span<std::uint8_t> numbers) const;

 private:
  Index add(Symbol symbol);
  /// The slot that has the key, or else the free one that would.
  Index slot_of(std::uint64_t key) const;

  std::vector<Symbol> all_;
  std::map<std::string, Index, std::less<>> numbers_;
  std::array<std::uint8_t, 256> of_byte_{};
  std::array<std::uint64_t, 1024> keys_{};  ///< up to seven bytes of text, after a 1
  std::array<std::uint8_t, 1024> of_slot_{};
};

}  // namespace winnow
