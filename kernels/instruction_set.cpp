#include "kernels/instruction_set.hpp"

#include "kernels/packed.hpp"

namespace winnow::kernels {

InstructionSet active_instruction_set = supported_instruction_sets().back();

std::string_view name(InstructionSet set) {
  if (set == InstructionSet::avx512) return "avx512";
  return set == InstructionSet::avx2 ? "avx2" : "portable";
}

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector sets{InstructionSet::portable};
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return sets;
  sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back(InstructionSet::avx512);
  }
#endif
  return sets;
}

const PackedKernels& packed_kernels() {
#ifdef __x86_64__
  if (active_instruction_set == InstructionSet::avx512) return avx512_kernels;
  if (active_instruction_set == InstructionSet::avx2) return avx2_kernels;
#endif
  return portable_kernels;
}

}  // namespace winnow::kernels
