#pragma once

#include <string_view>
#include <vector>

namespace winnow::kernels {

enum class InstructionSet { portable, avx2, avx512 };

std::string_view name(InstructionSet set);

/// The sets that this processor runs, slowest first.
std::vector<InstructionSet> supported_instruction_sets();

/// The set in use: the fastest supported one, unless assigned before any work starts.
extern InstructionSet active_instruction_set;

namespace detail {

template <std::size_t register_bytes, class Loop>
void run(const Loop& loop) {
  if constexpr (requires { loop(); }) {
    loop();
  } else {
    loop.template operator()<register_bytes>();
  }
}

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"),
  gnu::flatten]] void on_avx512(const Loop& loop) {
  run<64>(loop);
}

template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void on_avx2(const Loop& loop) {
  run<32>(loop);
}
#endif

}  // namespace detail

/// Runs plain C++ compiled for the active instruction set. The compiler may neither reorder nor
/// fuse floating-point operations, so the result is the same on every set. A template is given
/// the bytes in a register, as GCC passes any wider vector through memory.
template <class Loop>
void vectorised(const Loop& loop) {
#ifdef __x86_64__
  if (active_instruction_set == InstructionSet::avx512) return detail::on_avx512(loop);
  if (active_instruction_set == InstructionSet::avx2) return detail::on_avx2(loop);
#endif
  detail::run<16>(loop);
}

}  // namespace winnow::kernels
