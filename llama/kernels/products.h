// Our own matrix products. They are compiled into each variant that has AVX2.
#pragma once

#include <immintrin.h>

#define GGML_COMMON_DECL_CPP
#include "ggml-common.h"
#include "ggml-cpu-impl.h"
#include "quants.h"

#include "shapes.h"

// Every thread calls these. They return false for an operation that is not theirs.
bool multiply_kquants(const ggml_compute_params *params, const ggml_tensor *op);
bool multiply_q8(const ggml_compute_params *params, const ggml_tensor *op);

// The hardware does not look far enough ahead by itself.
constexpr int kPrefetchBytes = 2048;

static inline __m256i load(const void *bytes) { return _mm256_loadu_si256(static_cast<const __m256i *>(bytes)); }

static inline float total(__m256 lanes) {
  __m128 sum = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
  sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
  return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}
