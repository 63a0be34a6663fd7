// Which operations our own matrix products can take.
#pragma once

#include "ggml.h"

static inline bool is_plain_product(const ggml_tensor *op) {
  return op->op == GGML_OP_MUL_MAT && ggml_is_matrix(op->src[0]) && ggml_is_contiguous(op->src[0]) &&
         op->src[1]->type == GGML_TYPE_F32 && ggml_is_contiguous(op->src[1]) && ggml_is_contiguous(op);
}

static inline bool is_kquant_product(const ggml_tensor *op) {
  return is_plain_product(op) && (op->src[0]->type == GGML_TYPE_Q4_K || op->src[0]->type == GGML_TYPE_Q6_K) && op->src[0]->ne[1] % 16 == 0;
}
