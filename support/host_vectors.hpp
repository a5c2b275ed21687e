// The product is built for any host of its architecture, and its hottest loops once more for wider vectors.
#pragma once

namespace vpusim {

#ifdef __x86_64__
inline bool hostHasAvx2() {
  static const bool kHas = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  return kHas;
}

template <class Work>
[[gnu::flatten, gnu::target("avx2,bmi2")]] void withAvx2(const Work& work) {
  work();
}
#endif

/// Calls `work`, in a copy that has all that it calls built into it, except what is marked noinline.
template <class Work>
void withWideVectors(const Work& work) {
#ifdef __x86_64__
  if (hostHasAvx2()) return withAvx2(work);
#endif
  work();
}

}  // namespace vpusim
