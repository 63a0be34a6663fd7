// Replaces the module's CPU back end with the best build that this CPU can run.
#include "ggml-backend.h"

extern "C" {
ggml_backend_reg_t pg_kernels_baseline(void);
ggml_backend_reg_t pg_kernels_avx2(void);
ggml_backend_reg_t pg_kernels_avx512(void);
}

// The tests below match the compiler flags in CMakeLists.txt.
static ggml_backend_reg_t best_kernels() {
#define HAS(feature) __builtin_cpu_supports(feature)
  if (!(HAS("avx2") && HAS("fma") && HAS("f16c") && HAS("bmi2"))) return pg_kernels_baseline();
  if (!(HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512vnni"))) return pg_kernels_avx2();
  return pg_kernels_avx512();
}

extern "C" void pg_kernels_install(void) {
  ggml_backend_unload(ggml_backend_reg_by_name("CPU"));
  ggml_backend_register(best_kernels());
}
