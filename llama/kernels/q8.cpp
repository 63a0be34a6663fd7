// The product of Q8_0 weights and a few tokens, with AVX2. A small model spends
// much of each token at barriers, so here each thread quantizes the activations
// for itself and waits for nobody.
#include <algorithm>
#include <vector>

#include "products.h"

bool multiply_q8(const ggml_compute_params *params, const ggml_tensor *op) {
  // From four tokens on, ggml's tiles are quicker.
  if (!is_plain_product(op) || op->src[0]->type != GGML_TYPE_Q8_0 || ggml_nrows(op->src[1]) > 3) return false;
  const int64_t rows = op->src[0]->ne[1], blocks = op->src[0]->ne[0] / QK8_0, tokens = ggml_nrows(op->src[1]);

  std::vector<block_q8_0> inputs(blocks * tokens);
  quantize_row_q8_0(static_cast<const float *>(op->src[1]->data), inputs.data(), inputs.size() * QK8_0);
  std::vector<float> input_scales(inputs.size());
  std::transform(inputs.begin(), inputs.end(), input_scales.begin(), [](const block_q8_0 &x) { return _cvtsh_ss(x.d); });

  for (int64_t row = rows * params->ith / params->nth; row < rows * (params->ith + 1) / params->nth; row++) {
    const block_q8_0 *weights = static_cast<const block_q8_0 *>(op->src[0]->data) + row * blocks;
    for (int64_t token = 0; token < tokens; token++) {
      __m256 sum = _mm256_setzero_ps();
      for (int64_t b = 0, i = token * blocks; b < blocks; b++, i++) {
        _mm_prefetch(reinterpret_cast<const char *>(weights + b) + kPrefetchBytes, _MM_HINT_T0);
        // The instruction wants one side unsigned, so the weights' signs move to the other.
        const __m256i w = load(weights[b].qs), pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(w), _mm256_sign_epi8(load(inputs[i].qs), w));
        const __m256 scale = _mm256_mul_ps(_mm256_cvtph_ps(_mm_set1_epi16(weights[b].d)), _mm256_set1_ps(input_scales[i]));
        sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1))), scale, sum);
      }
      static_cast<float *>(op->data)[token * rows + row] = total(sum);
    }
  }
  return true;
}
