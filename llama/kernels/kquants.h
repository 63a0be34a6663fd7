#pragma once

#include "ggml.h"

// is_kquant_product reports whether kquants.cpp computes op.
static inline bool is_kquant_product(const ggml_tensor *op) {
  if (op->op != GGML_OP_MUL_MAT) return false;
  const ggml_tensor *weights = op->src[0], *input = op->src[1];
  return (weights->type == GGML_TYPE_Q4_K || weights->type == GGML_TYPE_Q6_K) && weights->ne[1] % 16 == 0 &&
         ggml_is_matrix(weights) && ggml_is_contiguous(weights) && input->type == GGML_TYPE_F32 &&
         ggml_is_contiguous(input) && ggml_is_contiguous(op);
}
