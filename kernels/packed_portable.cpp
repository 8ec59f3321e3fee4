#include "kernels/packed_generic.hpp"

namespace winnow::kernels {
namespace {

/// Sixteen-byte vectors without intrinsics, which any processor's compiler can lower.
struct Portable {
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  using Reals [[gnu::vector_size(16)]] = double;
  using Sums [[gnu::vector_size(16)]] = std::int32_t;
  using HalfSums [[gnu::vector_size(8)]] = std::int32_t;
  using Shorts [[gnu::vector_size(16)]] = std::int16_t;
  static constexpr Index columns_at_once = 1;
  static constexpr Index parities_at_once = 1;

  static Sums accumulate(Sums sums, const std::array<Words, 4>& codes,
                         const std::array<Words, 4>& bytes) {
    Shorts pairs{};
#pragma GCC unroll 4
    for (Index field = 0; field < byte_fields; ++field) {
      const auto code = reinterpret_cast<Shorts>(codes[field]);
      const auto low_byte = reinterpret_cast<Shorts>(bytes[field] << 8) >> 8;
      const auto high_byte = reinterpret_cast<Shorts>(bytes[field]) >> 8;
      pairs += (code & 3) * low_byte + (code >> 8) * high_byte;
    }
    const auto low_pairs = reinterpret_cast<Sums>(reinterpret_cast<Words>(pairs) << 16) >> 16;
    return sums + low_pairs + (reinterpret_cast<Sums>(pairs) >> 16);
  }

  static const double* table(const std::array<double, 4>& values) { return values.data(); }
  static Words as_indices(Words words) { return words; }
  static Reals look_up(const double* table, Words words) {
    return Reals{table[words[0] & 3], table[words[1] & 3]};
  }

  using PairTable = std::array<std::int32_t, 16>;
  static PairTable pair_table(const std::array<std::int32_t, 4>& first,
                              const std::array<std::int32_t, 4>& second) {
    PairTable table{};
    for (Index at = 0; at < table.size(); ++at) table[at] = first[at % 4] + second[at / 4];
    return table;
  }
  static Sums look_up_pair(const PairTable& table, Sums nibbles, Index at) {
    const auto entry = [&](Index lane) { return table[nibbles[lane] >> (4 * at) & 15]; };
    return Sums{entry(0), entry(1), entry(2), entry(3)};
  }
};

}  // namespace

constinit const PackedKernels portable_kernels = GenericKernels<Portable>::table();

}  // namespace winnow::kernels
