// Generated from the registry by tools/build/operator_table.mjs.
import type { DType } from "../dtypes.js";
import type { Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import type { Graph } from "./graph.js";

/** Each built-in operator's inputs and attributes, and what an eager call of it returns. */
export interface Operators<Input> {
  /** The magnitude of X. */
  Abs: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse cosine. */
  Acos: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse hyperbolic cosine. */
  Acosh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Its namesake, and then a FormulaChain of that one input. */
  ActivatedConvNhwc: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      min?: number;
      max?: number;
      operators: readonly string[];
      sources: readonly (number | bigint)[];
      scalars: readonly number[];
    };
    result: Tensor;
  };
  /** Its namesake, and then a FormulaChain of that one input. */
  ActivatedLinear: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      min?: number;
      max?: number;
      transposed?: number | bigint | boolean;
      operators: readonly string[];
      sources: readonly (number | bigint)[];
      scalars: readonly number[];
    };
    result: Tensor;
  };
  /** A + B. */
  Add: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Retired: alpha * X + beta. */
  Affine: { inputs: [X: Input]; attributes: { alpha?: number; beta?: number }; result: Tensor };
  /** The grid for GridSample that applies an affine map to an image or a volume. */
  AffineGrid: {
    inputs: [theta: Input, size: Input];
    attributes: { align_corners?: number | bigint | boolean };
    result: Tensor;
  };
  /** Both A and B. */
  And: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Its namesake, with the tokens as the first axis of the past and the present. */
  AppendingAttention: {
    inputs: [
      Q: Input,
      K: Input,
      V: Input,
      attn_mask?: Input | null,
      past_key?: Input | null,
      past_value?: Input | null,
      nonpad_kv_seqlen?: Input | null,
    ];
    attributes: {
      is_causal?: number | bigint | boolean;
      kv_num_heads?: number | bigint | boolean;
      left_window_size?: number | bigint | boolean;
      q_num_heads?: number | bigint | boolean;
      qk_matmul_output_mode?: number | bigint | boolean;
      right_window_size?: number | bigint | boolean;
      scale?: number;
      softcap?: number;
      softmax_precision?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Its namesake, with the tokens as the first axis of the past and the present. */
  AppendingGroupQueryAttention: {
    inputs: [
      query: Input,
      key: Input | null,
      value: Input | null,
      past_key: Input | null,
      past_value: Input | null,
      seqlens_k: Input,
      total_sequence_length: Input,
      cos_cache?: Input | null,
      sin_cache?: Input | null,
      position_ids?: Input | null,
      attention_bias?: Input | null,
      head_sink?: Input | null,
      k_scale?: Input | null,
      v_scale?: Input | null,
      q_norm_weight?: Input | null,
      k_norm_weight?: Input | null,
      query_seqlens?: Input | null,
    ];
    attributes: {
      do_rotary?: number | bigint | boolean;
      rotary_interleaved?: number | bigint | boolean;
      qk_output?: number | bigint | boolean;
      sliding_window_cache?: number | bigint | boolean;
      num_heads: number | bigint | boolean;
      kv_num_heads: number | bigint | boolean;
      causal?: number | bigint | boolean;
      local_window_size?: number | bigint | boolean;
      smooth_softmax?: number | bigint | boolean;
      scale?: number;
      softcap?: number;
      k_quant_type?: "NONE";
      v_quant_type?: "NONE";
      kv_cache_bit_width?: number | bigint | boolean;
      qk_norm_epsilon?: number;
    };
    result: Tensor;
  };
  /** Its namesake, with the tokens as the first axis of the past and the present. */
  AppendingMultiHeadAttention: {
    inputs: [
      query: Input,
      key: Input,
      value: Input,
      bias?: Input | null,
      key_padding_mask?: Input | null,
      attention_bias?: Input | null,
      past_key?: Input | null,
      past_value?: Input | null,
      past_sequence_length?: Input | null,
      cache_indirection?: Input | null,
    ];
    attributes: {
      num_heads: number | bigint | boolean;
      mask_filter_value?: number;
      scale?: number;
      unidirectional?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The index of the largest value along an axis. */
  ArgMax: {
    inputs: [data: Input];
    attributes: {
      axis?: number | bigint | boolean;
      keepdims?: number | bigint | boolean;
      select_last_index?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The index of the smallest value along an axis. */
  ArgMin: {
    inputs: [data: Input];
    attributes: {
      axis?: number | bigint | boolean;
      keepdims?: number | bigint | boolean;
      select_last_index?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The elements at the positions `Y` along the last axis. */
  ArrayFeatureExtractor: { inputs: [X: Input, Y: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse sine. */
  Asin: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse hyperbolic sine. */
  Asinh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse tangent. */
  Atan: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The inverse hyperbolic tangent. */
  Atanh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Softmax(Q * K' * scale + mask) * V for each head. A softcap comes before the mask. */
  Attention: {
    inputs: [
      Q: Input,
      K: Input,
      V: Input,
      attn_mask?: Input | null,
      past_key?: Input | null,
      past_value?: Input | null,
      nonpad_kv_seqlen?: Input | null,
    ];
    attributes: {
      is_causal?: number | bigint | boolean;
      kv_num_heads?: number | bigint | boolean;
      left_window_size?: number | bigint | boolean;
      q_num_heads?: number | bigint | boolean;
      qk_matmul_output_mode?: number | bigint | boolean;
      right_window_size?: number | bigint | boolean;
      scale?: number;
      softcap?: number;
      softmax_precision?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The mean of each window. */
  AveragePool: {
    inputs: [X: Input];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      count_include_pad?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** AveragePool on channels-last images. */
  AveragePoolNhwc: {
    inputs: [X: Input];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      count_include_pad?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Standardises each channel, then scales and shifts it. */
  BatchNormalization: {
    inputs: [X: Input, scale: Input, B: Input, input_mean: Input, input_var: Input];
    attributes: { epsilon?: number; momentum?: number; training_mode?: number | bigint | boolean };
    result: Tensor;
  };
  /** Draws 1 with each probability of the input, and otherwise 0. */
  Bernoulli: {
    inputs: [input: Input];
    attributes: { seed?: number; dtype?: DType | number };
    result: Tensor;
  };
  /** 1 above a threshold, and else 0. */
  Binarizer: { inputs: [X: Input]; attributes: { threshold?: number }; result: Tensor };
  /** The same bits as another dtype of their width. */
  BitCast: { inputs: [input: Input]; attributes: { to: DType | number }; result: Tensor };
  /** A shifted by B bits; those that leave its dtype are lost. */
  BitShift: { inputs: [A: Input, B: Input]; attributes: { direction?: "LEFT" | "RIGHT" }; result: Tensor };
  /** The bits that both A and B have. */
  BitwiseAnd: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** X with every bit flipped. */
  BitwiseNot: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The bits that A or B has. */
  BitwiseOr: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** The bits in which A and B differ. */
  BitwiseXor: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** 0.42 - 0.5 * cos(t) + 0.08 * cos(2t), over one period. */
  BlackmanWindow: {
    inputs: [size: Input];
    attributes: { output_datatype?: DType | number; periodic?: number | bigint | boolean };
    result: Tensor;
  };
  /** Converts each element to the dtype `to`. */
  Cast: {
    inputs: [input: Input];
    attributes: {
      to: DType | number;
      saturate?: number | bigint | boolean;
      round_mode?: "up" | "down" | "nearest";
    };
    result: Tensor;
  };
  /** Converts each element to the dtype of `target_type`, as Cast does. */
  CastLike: {
    inputs: [input: Input, target_type: Input];
    attributes: { saturate?: number | bigint | boolean; round_mode?: "up" | "down" | "nearest" };
    result: Tensor;
  };
  /** A map's values in the order of their keys, as one row. */
  CastMap: {
    inputs: [X: Input];
    attributes: {
      cast_to?: "TO_FLOAT" | "TO_STRING" | "TO_INT64";
      map_form?: "DENSE" | "SPARSE";
      max_map?: number | bigint | boolean;
    };
    result: Value;
  };
  /** Turns strings into integers, or integers into strings, by a table. */
  CategoryMapper: {
    inputs: [X: Input];
    attributes: {
      cats_int64s: readonly (number | bigint)[];
      cats_strings: readonly string[];
      default_int64?: number | bigint | boolean;
      default_string?: string;
    };
    result: Tensor;
  };
  /** Rounds up. */
  Ceil: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** X, or alpha * (e^(X / alpha) - 1) where it is negative. */
  Celu: { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** Crops, or pads with zeros, evenly on both sides to the given sizes. */
  CenterCropPad: {
    inputs: [input_data: Input, shape: Input];
    attributes: { axes?: readonly (number | bigint)[] };
    result: Tensor;
  };
  /** Limits the input to [min, max]; max wins where they cross. */
  Clip: {
    inputs: [input: Input, min?: Input | null, max?: Input | null];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** Adds up columns as the blocks that a window visits in an image. */
  Col2Im: {
    inputs: [input: Input, image_shape: Input, block_shape: Input];
    attributes: {
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** Keeps the slices along an axis, or the elements, for which the condition holds. */
  Compress: {
    inputs: [input: Input, condition: Input];
    attributes: { axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** Joins its inputs along one axis. */
  Concat: { inputs: [...inputs: Input[]]; attributes: { axis: number | bigint | boolean }; result: Tensor };
  /** Joins or stacks the items of a sequence. */
  ConcatFromSequence: {
    inputs: [input_sequence: Input];
    attributes: { axis: number | bigint | boolean; new_axis?: number | bigint | boolean };
    result: Value;
  };
  /** A tensor of the given shape, filled with `value` or with float32 zeros. */
  ConstantOfShape: { inputs: [input: Input]; attributes: { value?: Tensor }; result: Tensor };
  /** Slides filters over images and adds a bias. */
  Conv: {
    inputs: [X: Input, W: Input, B?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** Conv of 8-bit operands less their zero points. */
  ConvInteger: {
    inputs: [x: Input, w: Input, x_zero_point?: Input | null, w_zero_point?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** FusedConv with X, Z and the result channels-last. */
  ConvNhwc: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      min?: number;
      max?: number;
    };
    result: Tensor;
  };
  /** Spreads each pixel through filters and adds a bias. */
  ConvTranspose: {
    inputs: [X: Input, W: Input, B?: Input | null];
    attributes: {
      output_padding?: readonly (number | bigint)[];
      output_shape?: readonly (number | bigint)[];
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** Clip(ConvTranspose(X, W, B) + Z, min, max), channels-last. */
  ConvTransposeNhwc: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      output_padding?: readonly (number | bigint)[];
      output_shape?: readonly (number | bigint)[];
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      min?: number;
      max?: number;
    };
    result: Tensor;
  };
  /** The cosine. */
  Cos: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The hyperbolic cosine. */
  Cosh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Retired: cuts a border off each image, or keeps a box of size `scale` inside it. */
  Crop: {
    inputs: [X: Input];
    attributes: { border: readonly (number | bigint)[]; scale?: readonly (number | bigint)[] };
    result: Tensor;
  };
  /** The running product along an axis. */
  CumProd: {
    inputs: [x: Input, axis: Input];
    attributes: { exclusive?: number | bigint | boolean; reverse?: number | bigint | boolean };
    result: Tensor;
  };
  /** The running sum along an axis. */
  CumSum: {
    inputs: [x: Input, axis: Input];
    attributes: { exclusive?: number | bigint | boolean; reverse?: number | bigint | boolean };
    result: Tensor;
  };
  /** The discrete Fourier transform along an axis, or its inverse. */
  DFT: {
    inputs: [input: Input, dft_length?: Input | null, axis?: Input | null];
    attributes: { inverse?: number | bigint | boolean; onesided?: number | bigint | boolean };
    result: Tensor;
  };
  /** A convolution whose taps are each moved by an offset and scaled by a mask. */
  DeformConv: {
    inputs: [X: Input, W: Input, offset: Input, B?: Input | null, mask?: Input | null];
    attributes: {
      dilations?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      offset_group?: number | bigint | boolean;
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** Spreads channels over square blocks of pixels. */
  DepthToSpace: {
    inputs: [input: Input];
    attributes: { blocksize: number | bigint | boolean; mode?: "DCR" | "CRD" };
    result: Tensor;
  };
  /** (x - x_zero_point) * x_scale. */
  DequantizeLinear: {
    inputs: [x: Input, x_scale: Input, x_zero_point?: Input | null];
    attributes: {
      axis?: number | bigint | boolean;
      block_size?: number | bigint | boolean;
      output_dtype?: DType | number;
    };
    result: Tensor;
  };
  /** The determinant of each square matrix. */
  Det: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** A map's values in the order of a vocabulary, as one row. */
  DictVectorizer: {
    inputs: [X: Input];
    attributes: { int64_vocabulary?: readonly (number | bigint)[]; string_vocabulary?: readonly string[] };
    result: Value;
  };
  /** A / B; integers truncate. */
  Div: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Its input; in training, with a random share zeroed and the rest scaled up. */
  Dropout: {
    inputs: [data: Input, ratio?: Input | null, training_mode?: Input | null];
    attributes: { seed?: number | bigint | boolean };
    result: Tensor;
  };
  /** QuantizeLinear by the scale and zero point that just fit x and 0. */
  DynamicQuantizeLinear: { inputs: [x: Input]; attributes: Record<string, never>; result: Tensor[] };
  /** Sums of products, as `equation` gives them in Einstein's notation. */
  Einsum: { inputs: [...Inputs: Input[]]; attributes: { equation: string }; result: Tensor };
  /** X, or alpha * (e^X - 1) where it is negative. */
  Elu: { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** A = B. */
  Equal: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** The error function. */
  Erf: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** e to the power of X. */
  Exp: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Broadcasts its input with the given shape. */
  Expand: { inputs: [input: Input, shape: Input]; attributes: Record<string, never>; result: Tensor };
  /** A matrix in the shape of the input, with ones on diagonal k and zeros elsewhere. */
  EyeLike: {
    inputs: [input: Input];
    attributes: { dtype?: DType | number; k?: number | bigint | boolean };
    result: Tensor;
  };
  /** Joins its inputs into one row of features for each sample. */
  FeatureVectorizer: {
    inputs: [...X: Input[]];
    attributes: { inputdimensions: readonly (number | bigint)[] };
    result: Tensor;
  };
  /** A matrix whose rows are the axes before `axis` and whose columns are the others. */
  Flatten: { inputs: [input: Input]; attributes: { axis?: number | bigint | boolean }; result: Tensor };
  /** Rounds down. */
  Floor: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Several elementwise operators, in one pass over their operands. */
  FormulaChain: {
    inputs: [...inputs: Input[]];
    attributes: {
      operators: readonly string[];
      sources: readonly (number | bigint)[];
      scalars: readonly number[];
    };
    result: Tensor;
  };
  /** Clip(Conv(X, W, B) + Z, min, max). */
  FusedConv: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      min?: number;
      max?: number;
    };
    result: Tensor;
  };
  /** Clip(ConvTranspose(X, W, B) + Z, min, max). */
  FusedConvTranspose: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      output_padding?: readonly (number | bigint)[];
      output_shape?: readonly (number | bigint)[];
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      min?: number;
      max?: number;
    };
    result: Tensor;
  };
  /** One layer of gated recurrent units, in one direction or both. */
  GRU: {
    inputs: [
      X: Input,
      W: Input,
      R: Input,
      B?: Input | null,
      sequence_lens?: Input | null,
      initial_h?: Input | null,
    ];
    attributes: {
      activation_alpha?: readonly number[];
      activation_beta?: readonly number[];
      activations?: readonly string[];
      clip?: number;
      direction?: "forward" | "reverse" | "bidirectional";
      hidden_size?: number | bigint | boolean;
      layout?: number | bigint | boolean;
      linear_before_reset?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Picks whole slices along one axis. */
  Gather: {
    inputs: [data: Input, indices: Input];
    attributes: { axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** Picks one element for each index, from its own position on the other axes. */
  GatherElements: {
    inputs: [data: Input, indices: Input];
    attributes: { axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** Picks slices by tuples of indices into the axes after the batch axes. */
  GatherND: {
    inputs: [data: Input, indices: Input];
    attributes: { batch_dims?: number | bigint | boolean };
    result: Tensor;
  };
  /** X times the standard normal distribution function of X. */
  Gelu: { inputs: [X: Input]; attributes: { approximate?: "none" | "tanh" }; result: Tensor };
  /** alpha * A * B + beta * C, where A and B may be transposed. */
  Gemm: {
    inputs: [A: Input, B: Input, C?: Input | null];
    attributes: {
      alpha?: number;
      beta?: number;
      transA?: number | bigint | boolean;
      transB?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The mean of each channel of each image. */
  GlobalAveragePool: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The p-norm of each channel of each image. */
  GlobalLpPool: { inputs: [X: Input]; attributes: { p?: number | bigint | boolean }; result: Tensor };
  /** The largest value of each channel of each image. */
  GlobalMaxPool: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** A > B. */
  Greater: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** A >= B. */
  GreaterOrEqual: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Reads an image at the points of a grid, whose coordinates run from -1 to 1. */
  GridSample: {
    inputs: [X: Input, grid: Input];
    attributes: {
      align_corners?: number | bigint | boolean;
      mode?: "linear" | "nearest" | "cubic";
      padding_mode?: "zeros" | "border" | "reflection";
    };
    result: Tensor;
  };
  /** Standardises groups of channels, then scales and shifts each channel. */
  GroupNormalization: {
    inputs: [X: Input, scale: Input, bias: Input];
    attributes: {
      epsilon?: number;
      num_groups: number | bigint | boolean;
      stash_type?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** A raised cosine that ends at 2 / 23. */
  HammingWindow: {
    inputs: [size: Input];
    attributes: { output_datatype?: DType | number; periodic?: number | bigint | boolean };
    result: Tensor;
  };
  /** A raised cosine that ends at 0. */
  HannWindow: {
    inputs: [size: Input];
    attributes: { output_datatype?: DType | number; periodic?: number | bigint | boolean };
    result: Tensor;
  };
  /** alpha * X + beta, limited to [0, 1]. */
  HardSigmoid: { inputs: [X: Input]; attributes: { alpha?: number; beta?: number }; result: Tensor };
  /** X times X / 6 + 1 / 2 limited to [0, 1]. */
  HardSwish: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** 1 at the first largest value along an axis, and 0 elsewhere. */
  Hardmax: { inputs: [input: Input]; attributes: { axis?: number | bigint | boolean }; result: Tensor };
  /** Its input, unchanged. */
  Identity: { inputs: [input: Input]; attributes: Record<string, never>; result: Value };
  /** The results of one of two graphs. */
  If: {
    inputs: [cond: Input, ...captured: Input[]];
    attributes: { captures?: number | bigint | boolean; then_branch: Graph; else_branch: Graph };
    result: Value[];
  };
  /** Retired: scale * X, plus a bias for each channel. */
  ImageScaler: {
    inputs: [X: Input];
    attributes: { bias?: readonly number[]; scale?: number };
    result: Tensor;
  };
  /** Replaces the values that mark a missing feature. */
  Imputer: {
    inputs: [X: Input];
    attributes: {
      imputed_value_floats?: readonly number[];
      imputed_value_int64s?: readonly (number | bigint)[];
      replaced_value_float?: number;
      replaced_value_int64?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Standardises each channel of each image, then scales and shifts it. */
  InstanceNormalization: {
    inputs: [X: Input, scale: Input, bias: Input];
    attributes: { epsilon?: number };
    result: Tensor;
  };
  /** Whether X is an infinity of a sign that is asked for. */
  IsInf: {
    inputs: [X: Input];
    attributes: { detect_negative?: number | bigint | boolean; detect_positive?: number | bigint | boolean };
    result: Tensor;
  };
  /** Whether X is NaN. */
  IsNaN: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Divides by a power of the mean square of neighbouring channels. */
  LRN: {
    inputs: [X: Input];
    attributes: { alpha?: number; beta?: number; bias?: number; size: number | bigint | boolean };
    result: Tensor;
  };
  /** One layer of long short-term memory, in one direction or both. */
  LSTM: {
    inputs: [
      X: Input,
      W: Input,
      R: Input,
      B?: Input | null,
      sequence_lens?: Input | null,
      initial_h?: Input | null,
      initial_c?: Input | null,
      P?: Input | null,
    ];
    attributes: {
      activation_alpha?: readonly number[];
      activation_beta?: readonly number[];
      activations?: readonly string[];
      clip?: number;
      direction?: "forward" | "reverse" | "bidirectional";
      hidden_size?: number | bigint | boolean;
      layout?: number | bigint | boolean;
      input_forget?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Looks each element up in a table. */
  LabelEncoder: {
    inputs: [X: Input];
    attributes: {
      keys_int64s?: readonly (number | bigint)[];
      values_int64s?: readonly (number | bigint)[];
      keys_floats?: readonly number[];
      values_floats?: readonly number[];
      keys_strings?: readonly string[];
      values_strings?: readonly string[];
      keys_tensor?: Tensor;
      values_tensor?: Tensor;
      default_tensor?: Tensor;
      default_int64?: number | bigint | boolean;
      default_float?: number;
      default_string?: string;
    };
    result: Tensor;
  };
  /** Standardises over the axes from `axis` on, then scales and shifts. */
  LayerNormalization: {
    inputs: [X: Input, Scale: Input, B?: Input | null];
    attributes: {
      axis?: number | bigint | boolean;
      epsilon?: number;
      stash_type?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** X, times alpha where it is negative. */
  LeakyRelu: { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** A < B. */
  Less: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** A <= B. */
  LessOrEqual: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Clip(X * W + B + Z, min, max), where W may be transposed. */
  Linear: {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: { min?: number; max?: number; transposed?: number | bigint | boolean };
    result: Tensor;
  };
  /** Classes from linear scores. */
  LinearClassifier: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      classlabels_ints?: readonly (number | bigint)[];
      classlabels_strings?: readonly string[];
      coefficients: readonly number[];
      intercepts?: readonly number[];
      multi_class?: number | bigint | boolean;
    };
    result: Tensor[];
  };
  /** Scores that are linear in the features. */
  LinearRegressor: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      coefficients: readonly number[];
      intercepts?: readonly number[];
      targets?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The natural logarithm. */
  Log: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The logarithm of Softmax. */
  LogSoftmax: { inputs: [input: Input]; attributes: { axis?: number | bigint | boolean }; result: Tensor };
  /** The entry of a table for each byte. */
  Lookup: { inputs: [X: Input, table: Input]; attributes: Record<string, never>; result: Tensor };
  /** Runs a graph up to `M` times, for as long as a condition holds. */
  Loop: {
    inputs: [M?: Input | null, cond?: Input | null, ...v_initial: Input[]];
    attributes: { captures?: number | bigint | boolean; body: Graph };
    result: Value[];
  };
  /** Divides by the L1 or L2 norm along an axis. Zeros stay zeros. */
  LpNormalization: {
    inputs: [input: Input];
    attributes: { axis?: number | bigint | boolean; p?: number | bigint | boolean };
    result: Tensor;
  };
  /** The p-norm of each window. */
  LpPool: {
    inputs: [X: Input];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      p?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The matrix product, broadcast over leading axes. */
  MatMul: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** MatMul of 8-bit operands less their zero points. */
  MatMulInteger: {
    inputs: [A: Input, B: Input, a_zero_point?: Input | null, b_zero_point?: Input | null];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The largest of the inputs; NaN wins. */
  Max: { inputs: [...data: Input[]]; attributes: Record<string, never>; result: Tensor };
  /** The largest value in each window, and where it was. */
  MaxPool: {
    inputs: [X: Input];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      storage_order?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** MaxPool on channels-last images. */
  MaxPoolNhwc: {
    inputs: [X: Input];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      storage_order?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The largest pixel in each of a grid of bins in each region of interest. */
  MaxRoiPool: {
    inputs: [X: Input, rois: Input];
    attributes: { pooled_shape: readonly (number | bigint)[]; spatial_scale?: number };
    result: Tensor;
  };
  /** Puts each value at its index in the flattened result, and zeros elsewhere. */
  MaxUnpool: {
    inputs: [X: Input, I: Input, output_shape?: Input | null];
    attributes: {
      kernel_shape: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** The mean of the inputs. */
  Mean: { inputs: [...data: Input[]]; attributes: Record<string, never>; result: Tensor };
  /** Standardises over `axes`, which are 0, 2 and 3 by default. */
  MeanVarianceNormalization: {
    inputs: [X: Input];
    attributes: { axes?: readonly (number | bigint)[] };
    result: Tensor;
  };
  /** Triangular filters that turn a one-sided spectrum into mel bands. */
  MelWeightMatrix: {
    inputs: [
      num_mel_bins: Input,
      dft_length: Input,
      sample_rate: Input,
      lower_edge_hertz: Input,
      upper_edge_hertz: Input,
    ];
    attributes: { output_datatype?: DType | number };
    result: Tensor;
  };
  /** The smallest of the inputs; NaN wins. */
  Min: { inputs: [...data: Input[]]; attributes: Record<string, never>; result: Tensor };
  /** X * Tanh(Softplus(X)). */
  Mish: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The remainder of A / B, with the sign of B, or of A if fmod is set. */
  Mod: { inputs: [A: Input, B: Input]; attributes: { fmod?: number | bigint | boolean }; result: Tensor };
  /** A * B. */
  Mul: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** Draws classes from each row of unscaled log-probabilities. */
  Multinomial: {
    inputs: [input: Input];
    attributes: { seed?: number; dtype?: DType | number; sample_size?: number | bigint | boolean };
    result: Tensor;
  };
  /** -X. */
  Neg: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Minus the weighted score of each label's class. */
  NegativeLogLikelihoodLoss: {
    inputs: [scores: Input, labels: Input, weights?: Input | null];
    attributes: { ignore_index?: number | bigint | boolean; reduction?: "mean" | "sum" | "none" };
    result: Tensor;
  };
  /** Picks each class's best boxes, passing over those that overlap a better one. */
  NonMaxSuppression: {
    inputs: [
      boxes: Input,
      scores: Input,
      max_output_boxes_per_class?: Input | null,
      iou_threshold?: Input | null,
      score_threshold?: Input | null,
    ];
    attributes: { center_point_box?: number | bigint | boolean };
    result: Tensor;
  };
  /** The coordinates of the elements that are not zero, one axis to a row. */
  NonZero: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Divides each row by its maximum or its norm, unless that is 0. */
  Normalizer: { inputs: [X: Input]; attributes: { norm?: "MAX" | "L1" | "L2" }; result: Tensor };
  /** The opposite of X. */
  Not: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** A new axis that holds the second value at each index, and the first elsewhere. */
  OneHot: {
    inputs: [indices: Input, depth: Input, values: Input];
    attributes: { axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** For each element, a row with a 1 at its category. */
  OneHotEncoder: {
    inputs: [X: Input];
    attributes: {
      cats_int64s?: readonly (number | bigint)[];
      cats_strings?: readonly string[];
      zeros?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** An optional that holds its input, or an empty one of `type`. */
  Optional: {
    inputs: [input?: Input | null];
    attributes: { type?: readonly (number | bigint)[] };
    result: Value;
  };
  /** What an optional holds. An empty one is an error. */
  OptionalGetElement: { inputs: [input: Input]; attributes: Record<string, never>; result: Value };
  /** False for an empty optional, or no input. */
  OptionalHasElement: { inputs: [input?: Input | null]; attributes: Record<string, never>; result: Value };
  /** A, B or both. */
  Or: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** X, times slope where it is negative. */
  PRelu: { inputs: [X: Input, slope: Input]; attributes: Record<string, never>; result: Tensor };
  /** Adds borders of a constant or of repeated elements; a negative pad crops first. */
  Pad: {
    inputs: [data: Input, pads: Input, constant_value?: Input | null, axes?: Input | null];
    attributes: { mode?: "constant" | "reflect" | "edge" | "wrap" };
    result: Tensor;
  };
  /** Retired: alpha * Softplus(beta * X). */
  ParametricSoftplus: { inputs: [X: Input]; attributes: { alpha: number; beta: number }; result: Tensor };
  /** X to the power of Y. */
  Pow: { inputs: [X: Input, Y: Input]; attributes: Record<string, never>; result: Tensor };
  /** Conv from and to quantised tensors. */
  QLinearConv: {
    inputs: [
      x: Input,
      x_scale: Input,
      x_zero_point: Input,
      w: Input,
      w_scale: Input,
      w_zero_point: Input,
      y_scale: Input,
      y_zero_point: Input,
      B?: Input | null,
    ];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** MatMul from and to quantised tensors. */
  QLinearMatMul: {
    inputs: [
      a: Input,
      a_scale: Input,
      a_zero_point: Input,
      b: Input,
      b_scale: Input,
      b_zero_point: Input,
      y_scale: Input,
      y_zero_point: Input,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** x / y_scale, rounded to even, plus y_zero_point, saturated. */
  QuantizeLinear: {
    inputs: [x: Input, y_scale: Input, y_zero_point?: Input | null];
    attributes: {
      axis?: number | bigint | boolean;
      block_size?: number | bigint | boolean;
      output_dtype?: DType | number;
      precision?: number | bigint | boolean;
      saturate?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Dequantises, adds, clamps and quantises. */
  QuantizedAdd: {
    inputs: [
      A: Input,
      B: Input,
      a_scale: Input,
      a_zero_point: Input | null,
      b_scale: Input,
      b_zero_point: Input | null,
      y_scale: Input,
      y_zero_point: Input,
    ];
    attributes: { min?: number; max?: number };
    result: Tensor;
  };
  /** ConvInteger, then scales, a bias, a clamp and maybe quantising. */
  QuantizedConv: {
    inputs: [
      X: Input,
      W: Input,
      x_zero_point: Input | null,
      w_zero_point: Input | null,
      x_scale: Input,
      w_scale: Input,
      B?: Input | null,
      y_scale?: Input | null,
      y_zero_point?: Input | null,
    ];
    attributes: {
      min?: number;
      max?: number;
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** QuantizedConv or ConvInteger, channels-last. */
  QuantizedConvNhwc: {
    inputs: [
      X: Input,
      W: Input,
      x_zero_point?: Input | null,
      w_zero_point?: Input | null,
      x_scale?: Input | null,
      w_scale?: Input | null,
      B?: Input | null,
      y_scale?: Input | null,
      y_zero_point?: Input | null,
    ];
    attributes: {
      min?: number;
      max?: number;
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** MatMulInteger, then scales, a bias, a clamp and maybe quantising. */
  QuantizedMatMul: {
    inputs: [
      X: Input,
      W: Input,
      x_zero_point: Input | null,
      w_zero_point: Input | null,
      x_scale: Input,
      w_scale: Input,
      B?: Input | null,
      y_scale?: Input | null,
      y_zero_point?: Input | null,
    ];
    attributes: { min?: number; max?: number };
    result: Tensor;
  };
  /** Divides by the root mean square of the axes from `axis` on, then scales. */
  RMSNormalization: {
    inputs: [X: Input, scale: Input];
    attributes: {
      axis?: number | bigint | boolean;
      epsilon?: number;
      stash_type?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** One plain recurrent layer, in one direction or both. */
  RNN: {
    inputs: [
      X: Input,
      W: Input,
      R: Input,
      B?: Input | null,
      sequence_lens?: Input | null,
      initial_h?: Input | null,
    ];
    attributes: {
      activation_alpha?: readonly number[];
      activation_beta?: readonly number[];
      activations?: readonly string[];
      clip?: number;
      direction?: "forward" | "reverse" | "bidirectional";
      hidden_size?: number | bigint | boolean;
      layout?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Draws from a normal distribution. */
  RandomNormal: {
    inputs: [];
    attributes: {
      seed?: number;
      dtype?: DType | number;
      shape: readonly (number | bigint)[];
      mean?: number;
      scale?: number;
    };
    result: Tensor;
  };
  /** RandomNormal in the shape of the input. */
  RandomNormalLike: {
    inputs: [input: Input];
    attributes: { seed?: number; dtype?: DType | number; mean?: number; scale?: number };
    result: Tensor;
  };
  /** Draws evenly from between low and high. */
  RandomUniform: {
    inputs: [];
    attributes: {
      seed?: number;
      dtype?: DType | number;
      shape: readonly (number | bigint)[];
      low?: number;
      high?: number;
    };
    result: Tensor;
  };
  /** RandomUniform in the shape of the input. */
  RandomUniformLike: {
    inputs: [input: Input];
    attributes: { seed?: number; dtype?: DType | number; low?: number; high?: number };
    result: Tensor;
  };
  /** The numbers from `start` up to `limit`, `delta` apart. */
  Range: {
    inputs: [start: Input, limit: Input, delta: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** 1 / X. */
  Reciprocal: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The sum of magnitudes over axes. */
  ReduceL1: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The Euclidean norm over axes. */
  ReduceL2: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The logarithm of the sum over axes. */
  ReduceLogSum: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The logarithm of the sum of e^x over axes. */
  ReduceLogSumExp: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The largest value over axes. */
  ReduceMax: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The mean over axes. */
  ReduceMean: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The smallest value over axes. */
  ReduceMin: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The product over axes. */
  ReduceProd: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The sum over axes. */
  ReduceSum: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** The sum of squares over axes. */
  ReduceSumSquare: {
    inputs: [data: Input, axes?: Input | null];
    attributes: { keepdims?: number | bigint | boolean; noop_with_empty_axes?: number | bigint | boolean };
    result: Tensor;
  };
  /** Whether each whole string matches a regular expression. */
  RegexFullMatch: { inputs: [X: Input]; attributes: { pattern?: string }; result: Tensor };
  /** max(X, 0). */
  Relu: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The same elements under another shape, where 0 copies a size and -1 takes the rest. */
  Reshape: {
    inputs: [data: Input, shape: Input];
    attributes: { allowzero?: number | bigint | boolean };
    result: Tensor;
  };
  /** Resamples axes to new sizes. It also serves the older Upsample. */
  Resize: {
    inputs: [X: Input, roi?: Input | null, scales?: Input | null, sizes?: Input | null];
    attributes: {
      antialias?: number | bigint | boolean;
      axes?: readonly (number | bigint)[];
      coordinate_transformation_mode?:
        | "half_pixel"
        | "half_pixel_symmetric"
        | "pytorch_half_pixel"
        | "align_corners"
        | "asymmetric"
        | "tf_half_pixel_for_nn"
        | "tf_crop_and_resize";
      cubic_coeff_a?: number;
      exclude_outside?: number | bigint | boolean;
      extrapolation_value?: number;
      keep_aspect_ratio_policy?: "stretch" | "not_larger" | "not_smaller";
      mode?: "nearest" | "linear" | "cubic";
      nearest_mode?: "round_prefer_floor" | "round_prefer_ceil" | "floor" | "ceil";
    };
    result: Tensor;
  };
  /** Reverses the first steps of each sample, as many as its length says. */
  ReverseSequence: {
    inputs: [input: Input, sequence_lens: Input];
    attributes: { batch_axis?: number | bigint | boolean; time_axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** Pools bilinear samples from a grid of bins in each region of interest. */
  RoiAlign: {
    inputs: [X: Input, rois: Input, batch_indices: Input];
    attributes: {
      coordinate_transformation_mode?: "half_pixel" | "output_half_pixel";
      mode?: "avg" | "max";
      output_height?: number | bigint | boolean;
      output_width?: number | bigint | boolean;
      sampling_ratio?: number | bigint | boolean;
      spatial_scale?: number;
    };
    result: Tensor;
  };
  /** Turns pairs of each head's elements by the angles of their position. */
  RotaryEmbedding: {
    inputs: [X: Input, cos_cache: Input, sin_cache: Input, position_ids?: Input | null];
    attributes: {
      interleaved?: number | bigint | boolean;
      num_heads?: number | bigint | boolean;
      rotary_embedding_dim?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** X * cos + Concat(-second half of X, first half) * sin. */
  RotateHalves: {
    inputs: [X: Input, cos: Input, sin: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** Rounds to the nearest integer, and halves to the even one. */
  Round: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The Fourier transform of each frame of a signal, through a window. */
  STFT: {
    inputs: [signal: Input, frame_step: Input, window?: Input | null, frame_length?: Input | null];
    attributes: { onesided?: number | bigint | boolean };
    result: Tensor;
  };
  /** Classes from a support vector machine. */
  SVMClassifier: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      classlabels_ints?: readonly (number | bigint)[];
      classlabels_strings?: readonly string[];
      support_vectors?: readonly number[];
      coefficients?: readonly number[];
      rho?: readonly number[];
      kernel_params?: readonly number[];
      kernel_type?: "LINEAR" | "POLY" | "RBF" | "SIGMOID";
      prob_a?: readonly number[];
      prob_b?: readonly number[];
      vectors_per_class?: readonly (number | bigint)[];
    };
    result: Tensor[];
  };
  /** A score from a support vector machine. */
  SVMRegressor: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      support_vectors?: readonly number[];
      coefficients?: readonly number[];
      rho?: readonly number[];
      kernel_params?: readonly number[];
      kernel_type?: "LINEAR" | "POLY" | "RBF" | "SIGMOID";
      n_supports?: number | bigint | boolean;
      one_class?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Retired: scale * X. */
  Scale: { inputs: [X: Input]; attributes: { scale?: number }; result: Tensor };
  /** Retired: alpha * Tanh(beta * X). */
  ScaledTanh: { inputs: [X: Input]; attributes: { alpha: number; beta: number }; result: Tensor };
  /** (X - offset) * scale. */
  Scaler: {
    inputs: [X: Input];
    attributes: { offset?: readonly number[]; scale?: readonly number[] };
    result: Tensor;
  };
  /** Runs a graph on each slice of its inputs, and stacks the results. */
  Scan: {
    inputs: [...initial_state_and_scan_inputs: Input[]];
    attributes: {
      captures?: number | bigint | boolean;
      body: Graph;
      num_scan_inputs: number | bigint | boolean;
      scan_input_axes?: readonly (number | bigint)[];
      scan_input_directions?: readonly (number | bigint)[];
      scan_output_axes?: readonly (number | bigint)[];
      scan_output_directions?: readonly (number | bigint)[];
    };
    result: Value[];
  };
  /** Updates the elements that GatherElements picks. It also serves the older Scatter. */
  ScatterElements: {
    inputs: [data: Input, indices: Input, updates: Input];
    attributes: { reduction?: "none" | "add" | "mul" | "max" | "min"; axis?: number | bigint | boolean };
    result: Tensor;
  };
  /** Updates the slices that GatherND picks. */
  ScatterND: {
    inputs: [data: Input, indices: Input, updates: Input];
    attributes: { reduction?: "none" | "add" | "mul" | "max" | "min" };
    result: Tensor;
  };
  /** gamma times Elu. */
  Selu: { inputs: [X: Input]; attributes: { alpha?: number; gamma?: number }; result: Tensor };
  /** The item at a position in a sequence. */
  SequenceAt: {
    inputs: [input_sequence: Input, position: Input];
    attributes: Record<string, never>;
    result: Value;
  };
  /** A sequence of its inputs. */
  SequenceConstruct: { inputs: [...inputs: Input[]]; attributes: Record<string, never>; result: Value };
  /** A sequence with no items. */
  SequenceEmpty: { inputs: []; attributes: { dtype?: DType | number }; result: Value };
  /** A sequence without one of its items, by default the last. */
  SequenceErase: {
    inputs: [input_sequence: Input, position?: Input | null];
    attributes: Record<string, never>;
    result: Value;
  };
  /** A sequence with one more item, by default at its end. */
  SequenceInsert: {
    inputs: [input_sequence: Input, tensor: Input, position?: Input | null];
    attributes: Record<string, never>;
    result: Value;
  };
  /** The number of items in a sequence. */
  SequenceLength: { inputs: [input_sequence: Input]; attributes: Record<string, never>; result: Value };
  /** Runs a graph on each item of sequences. It becomes a Loop. */
  SequenceMap: {
    inputs: [input_sequence: Input, ...additional_inputs: Input[]];
    attributes: { body: Graph };
    result: Value[];
  };
  /** The sizes of the axes from `start` up to `end`. */
  Shape: {
    inputs: [data: Input];
    attributes: { start?: number | bigint | boolean; end?: number | bigint | boolean };
    result: Tensor;
  };
  /** 0 within lambd of zero, and elsewhere the input, moved toward zero by bias. */
  Shrink: { inputs: [input: Input]; attributes: { bias?: number; lambd?: number }; result: Tensor };
  /** 1 / (1 + e^-X). */
  Sigmoid: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** 1, 0 or -1, as X is positive, zero or negative. */
  Sign: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** ONNX Runtime's name for RMSNormalization. */
  SimplifiedLayerNormalization: {
    inputs: [X: Input, scale: Input];
    attributes: {
      axis?: number | bigint | boolean;
      epsilon?: number;
      stash_type?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The sine. */
  Sin: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The hyperbolic sine. */
  Sinh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The number of elements. */
  Size: { inputs: [data: Input]; attributes: Record<string, never>; result: Tensor };
  /** What shape arithmetic comes to, as expressions over the inputs' sizes. */
  Sizes: {
    inputs: [];
    attributes: { values: never; dtype: DType | number; scalar?: number | bigint | boolean };
    result: Tensor;
  };
  /** Takes every `steps`-th element from `starts` up to `ends` along the listed axes. */
  Slice: {
    inputs: [data: Input, starts: Input, ends: Input, axes?: Input | null, steps?: Input | null];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** e^x, scaled to sum to 1 along an axis. */
  Softmax: { inputs: [input: Input]; attributes: { axis?: number | bigint | boolean }; result: Tensor };
  /** NegativeLogLikelihoodLoss after a LogSoftmax. */
  SoftmaxCrossEntropyLoss: {
    inputs: [scores: Input, labels: Input, weights?: Input | null];
    attributes: { ignore_index?: number | bigint | boolean; reduction?: "mean" | "sum" | "none" };
    result: Tensor;
  };
  /** Smooth ReLU: log(1 + e^X). */
  Softplus: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** X / (1 + |X|). */
  Softsign: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Stacks square blocks of pixels as channels. */
  SpaceToDepth: {
    inputs: [input: Input];
    attributes: { blocksize: number | bigint | boolean };
    result: Tensor;
  };
  /** Cuts its input along one axis, into parts of the listed sizes or of equal size. */
  Split: {
    inputs: [input: Input, split?: Input | null];
    attributes: { axis?: number | bigint | boolean; num_outputs?: number | bigint | boolean };
    result: Tensor[];
  };
  /** A sequence of a tensor's pieces along an axis. */
  SplitToSequence: {
    inputs: [input: Input, split?: Input | null];
    attributes: { axis?: number | bigint | boolean; keepdims?: number | bigint | boolean };
    result: Value;
  };
  /** The square root. */
  Sqrt: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Removes the listed axes of size 1, or all of them. */
  Squeeze: { inputs: [data: Input, axes?: Input | null]; attributes: Record<string, never>; result: Tensor };
  /** Softmax(Q * K' * scale, masked) * V, on operands whose first three axes are in any order. */
  StridedAttention: {
    inputs: [Q: Input, K: Input, V: Input, first_mask?: Input | null, second_mask?: Input | null];
    attributes: {
      q_order: readonly (number | bigint)[];
      k_order: readonly (number | bigint)[];
      v_order: readonly (number | bigint)[];
      y_order: readonly (number | bigint)[];
      scale?: number;
      repeats?: number | bigint | boolean;
      fill?: number;
      fills_where_set?: number | bigint | boolean;
      zeroes_nan?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Each string of X followed by that of Y, with broadcasting. */
  StringConcat: { inputs: [X: Input, Y: Input]; attributes: Record<string, never>; result: Tensor };
  /** Removes stop words from a row of strings, and changes their case. */
  StringNormalizer: {
    inputs: [X: Input];
    attributes: {
      case_change_action?: "NONE" | "LOWER" | "UPPER";
      is_case_sensitive?: number | bigint | boolean;
      locale?: string;
      stopwords?: readonly string[];
    };
    result: Tensor;
  };
  /** The pieces of each string between delimiters, or whitespace, and their number. */
  StringSplit: {
    inputs: [X: Input];
    attributes: { delimiter?: string; maxsplit?: number | bigint | boolean };
    result: Tensor[];
  };
  /** A - B. */
  Sub: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** The sum of the inputs. */
  Sum: { inputs: [...data: Input[]]; attributes: Record<string, never>; result: Tensor };
  /** X * Sigmoid(alpha * X), which is SiLU where alpha is 1. */
  Swish: { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** The tangent. */
  Tan: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** The hyperbolic tangent. */
  Tanh: { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** Writes an update into a cache along one axis, from each sample's index on. */
  TensorScatter: {
    inputs: [past_cache: Input, update: Input, write_indices?: Input | null];
    attributes: { axis?: number | bigint | boolean; mode?: "linear" | "circular" };
    result: Tensor;
  };
  /** Counts the n-grams of a pool in each row of tokens. */
  TfIdfVectorizer: {
    inputs: [X: Input];
    attributes: {
      mode: string;
      min_gram_length: number | bigint | boolean;
      max_gram_length: number | bigint | boolean;
      max_skip_count: number | bigint | boolean;
      ngram_counts: readonly (number | bigint)[];
      ngram_indexes: readonly (number | bigint)[];
      pool_int64s?: readonly (number | bigint)[];
      pool_strings?: readonly string[];
      weights?: readonly number[];
    };
    result: Tensor;
  };
  /** X where it is above alpha, and 0 elsewhere. */
  ThresholdedRelu: { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** Repeats its whole input along each axis. */
  Tile: { inputs: [input: Input, repeats: Input]; attributes: Record<string, never>; result: Tensor };
  /** The K largest or smallest along an axis. Ties go to the lower index; NaN is largest. */
  TopK: {
    inputs: [X: Input, K: Input];
    attributes: {
      axis?: number | bigint | boolean;
      largest?: number | bigint | boolean;
      sorted?: number | bigint | boolean;
    };
    result: Tensor[];
  };
  /** Permutes the axes by `perm`, or reverses them. */
  Transpose: { inputs: [data: Input]; attributes: { perm?: readonly (number | bigint)[] }; result: Tensor };
  /** Scores from decision trees, which may test membership. */
  TreeEnsemble: {
    inputs: [X: Input];
    attributes: {
      tree_roots: readonly (number | bigint)[];
      nodes_featureids: readonly (number | bigint)[];
      nodes_truenodeids: readonly (number | bigint)[];
      nodes_trueleafs: readonly (number | bigint)[];
      nodes_falsenodeids: readonly (number | bigint)[];
      nodes_falseleafs: readonly (number | bigint)[];
      leaf_targetids: readonly (number | bigint)[];
      nodes_modes: Tensor;
      nodes_splits: Tensor;
      leaf_weights: Tensor;
      membership_values?: Tensor;
      nodes_hitrates?: Tensor;
      nodes_missing_value_tracks_true?: readonly (number | bigint)[];
      n_targets: number | bigint | boolean;
      aggregate_function?: number | bigint | boolean;
      post_transform?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Classes from decision trees. */
  TreeEnsembleClassifier: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      classlabels_int64s?: readonly (number | bigint)[];
      classlabels_strings?: readonly string[];
      nodes_treeids?: readonly (number | bigint)[];
      nodes_nodeids?: readonly (number | bigint)[];
      nodes_featureids?: readonly (number | bigint)[];
      nodes_truenodeids?: readonly (number | bigint)[];
      nodes_falsenodeids?: readonly (number | bigint)[];
      nodes_missing_value_tracks_true?: readonly (number | bigint)[];
      nodes_values?: readonly number[];
      nodes_hitrates?: readonly number[];
      base_values?: readonly number[];
      nodes_values_as_tensor?: Tensor;
      nodes_hitrates_as_tensor?: Tensor;
      base_values_as_tensor?: Tensor;
      nodes_modes?: readonly string[];
      class_treeids?: readonly (number | bigint)[];
      class_nodeids?: readonly (number | bigint)[];
      class_ids?: readonly (number | bigint)[];
      class_weights?: readonly number[];
      class_weights_as_tensor?: Tensor;
    };
    result: Tensor[];
  };
  /** Scores from decision trees. */
  TreeEnsembleRegressor: {
    inputs: [X: Input];
    attributes: {
      post_transform?: "NONE" | "SOFTMAX" | "LOGISTIC" | "SOFTMAX_ZERO" | "PROBIT";
      nodes_treeids?: readonly (number | bigint)[];
      nodes_nodeids?: readonly (number | bigint)[];
      nodes_featureids?: readonly (number | bigint)[];
      nodes_truenodeids?: readonly (number | bigint)[];
      nodes_falsenodeids?: readonly (number | bigint)[];
      nodes_missing_value_tracks_true?: readonly (number | bigint)[];
      nodes_values?: readonly number[];
      nodes_hitrates?: readonly number[];
      base_values?: readonly number[];
      nodes_values_as_tensor?: Tensor;
      nodes_hitrates_as_tensor?: Tensor;
      base_values_as_tensor?: Tensor;
      nodes_modes?: readonly string[];
      target_treeids?: readonly (number | bigint)[];
      target_nodeids?: readonly (number | bigint)[];
      target_ids?: readonly (number | bigint)[];
      target_weights?: readonly number[];
      target_weights_as_tensor?: Tensor;
      n_targets: number | bigint | boolean;
      aggregate_function?: "SUM" | "AVERAGE" | "MIN" | "MAX";
    };
    result: Tensor;
  };
  /** Keeps each matrix's elements from diagonal k upward, or downward, and zeroes the rest. */
  Trilu: {
    inputs: [input: Input, k?: Input | null];
    attributes: { upper?: number | bigint | boolean };
    result: Tensor;
  };
  /** The distinct slices along an axis, or elements. NaN is one value, and sorts last. */
  Unique: {
    inputs: [X: Input];
    attributes: { axis?: number | bigint | boolean; sorted?: number | bigint | boolean };
    result: Tensor;
  };
  /** Inserts axes of size 1 at the listed positions of the result. */
  Unsqueeze: { inputs: [data: Input, axes: Input]; attributes: Record<string, never>; result: Tensor };
  /** X where the condition holds, and Y elsewhere. */
  Where: {
    inputs: [condition: Input, X: Input, Y: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** Just one of A and B. */
  Xor: { inputs: [A: Input, B: Input]; attributes: Record<string, never>; result: Tensor };
  /** For each row, a map from the labels to its values. */
  ZipMap: {
    inputs: [X: Input];
    attributes: {
      classlabels_int64s?: readonly (number | bigint)[];
      classlabels_strings?: readonly string[];
    };
    result: Value;
  };
  /** Projects the input and attends to itself. */
  "com.microsoft.Attention": {
    inputs: [
      input: Input,
      weights: Input,
      bias?: Input | null,
      mask_index?: Input | null,
      past?: Input | null,
      attention_bias?: Input | null,
      past_sequence_length?: Input | null,
    ];
    attributes: {
      num_heads: number | bigint | boolean;
      mask_filter_value?: number;
      scale?: number;
      unidirectional?: number | bigint | boolean;
      qkv_hidden_sizes?: readonly (number | bigint)[];
      do_rotary?: number | bigint | boolean;
      past_present_share_buffer?: number | bigint | boolean;
      rotary_embedding_dim?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** X + bias + skip. */
  "com.microsoft.BiasAdd": {
    inputs: [X: Input, bias: Input, skip: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** Gelu(X + bias). */
  "com.microsoft.BiasGelu": {
    inputs: [X: Input, bias: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** Softmax of X + bias over the axes from `axis` on. */
  "com.microsoft.BiasSoftmax": {
    inputs: [X: Input, bias: Input];
    attributes: { axis?: number | bigint | boolean; is_inner_broadcast: number | bigint | boolean };
    result: Tensor;
  };
  /** The first half of X + bias times Gelu of the second. */
  "com.microsoft.BiasSplitGelu": {
    inputs: [X: Input, bias: Input];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The same as DequantizeLinear. */
  "com.microsoft.DequantizeLinear": {
    inputs: [x: Input, x_scale: Input, x_zero_point?: Input | null];
    attributes: {
      axis?: number | bigint | boolean;
      block_size?: number | bigint | boolean;
      output_dtype?: DType | number;
    };
    result: Tensor;
  };
  /** LSTM with transposed 8-bit weights. */
  "com.microsoft.DynamicQuantizeLSTM": {
    inputs: [
      X: Input,
      W: Input,
      R: Input,
      B: Input | null,
      sequence_lens: Input | null,
      initial_h: Input | null,
      initial_c: Input | null,
      P: Input | null,
      W_scale: Input,
      W_zero_point: Input,
      R_scale: Input,
      R_zero_point: Input,
    ];
    attributes: {
      activation_alpha?: readonly number[];
      activation_beta?: readonly number[];
      activations?: readonly string[];
      clip?: number;
      direction?: "forward" | "reverse" | "bidirectional";
      hidden_size?: number | bigint | boolean;
      input_forget?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** DynamicQuantizeLinear and MatMulIntegerToFloat. */
  "com.microsoft.DynamicQuantizeMatMul": {
    inputs: [A: Input, B: Input, b_scale: Input, b_zero_point?: Input | null, bias?: Input | null];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** LayerNormalization of the sum of BERT's embeddings. */
  "com.microsoft.EmbedLayerNormalization": {
    inputs: [
      input_ids: Input,
      segment_ids: Input | null,
      word_embedding: Input,
      position_embedding: Input,
      segment_embedding: Input | null,
      gamma: Input,
      beta: Input,
      mask?: Input | null,
      position_ids?: Input | null,
    ];
    attributes: { epsilon?: number; mask_index_type?: number | bigint | boolean };
    result: Tensor;
  };
  /** Gelu(X + bias), approximated by tanh. */
  "com.microsoft.FastGelu": {
    inputs: [X: Input, bias?: Input | null];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** An activation of Conv(X, W, B) + Z. */
  "com.microsoft.FusedConv": {
    inputs: [X: Input, W: Input, B?: Input | null, Z?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      activation?:
        | ""
        | "Clip"
        | "Elu"
        | "HardSigmoid"
        | "HardSwish"
        | "LeakyRelu"
        | "ParametricSoftplus"
        | "Relu"
        | "ScaledTanh"
        | "Selu"
        | "Sigmoid"
        | "Softplus"
        | "Softsign"
        | "Tanh"
        | "ThresholdedRelu";
      activation_params?: readonly number[];
    };
    result: Tensor;
  };
  /** An activation of Gemm. */
  "com.microsoft.FusedGemm": {
    inputs: [A: Input, B: Input, C?: Input | null];
    attributes: {
      alpha?: number;
      beta?: number;
      transA?: number | bigint | boolean;
      transB?: number | bigint | boolean;
      activation?:
        | ""
        | "Clip"
        | "Elu"
        | "HardSigmoid"
        | "HardSwish"
        | "LeakyRelu"
        | "ParametricSoftplus"
        | "Relu"
        | "ScaledTanh"
        | "Selu"
        | "Sigmoid"
        | "Softplus"
        | "Softsign"
        | "Tanh"
        | "ThresholdedRelu";
      activation_alpha?: number;
      activation_beta?: number;
      activation_gamma?: number;
    };
    result: Tensor;
  };
  /** alpha * A * B, where both may be transposed. */
  "com.microsoft.FusedMatMul": {
    inputs: [A: Input, B: Input];
    attributes: {
      alpha?: number;
      transA?: number | bigint | boolean;
      transB?: number | bigint | boolean;
      transBatchA?: number | bigint | boolean;
      transBatchB?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Gather from a table that is quantised in blocks. An index out of range gives zeros. */
  "com.microsoft.GatherBlockQuantized": {
    inputs: [data: Input, indices: Input, scales: Input, zero_points?: Input | null];
    attributes: {
      bits?: number | bigint | boolean;
      block_size?: number | bigint | boolean;
      gather_axis?: number | bigint | boolean;
      quantize_axis?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Gelu. */
  "com.microsoft.Gelu": { inputs: [X: Input]; attributes: Record<string, never>; result: Tensor };
  /** GridSample for images, from before ONNX had it. */
  "com.microsoft.GridSample": {
    inputs: [X: Input, Grid: Input];
    attributes: {
      align_corners?: number | bigint | boolean;
      mode?: "bilinear" | "nearest" | "bicubic";
      padding_mode?: "zeros" | "border" | "reflection";
    };
    result: Tensor;
  };
  /** GroupNormalization, and then perhaps Swish. */
  "com.microsoft.GroupNorm": {
    inputs: [X: Input, gamma: Input, beta: Input];
    attributes: {
      activation: number | bigint | boolean;
      groups: number | bigint | boolean;
      channels_last?: number | bigint | boolean;
      epsilon?: number;
    };
    result: Tensor;
  };
  /** Causal attention that keeps a cache, for sequences that are padded on the right. */
  "com.microsoft.GroupQueryAttention": {
    inputs: [
      query: Input,
      key: Input | null,
      value: Input | null,
      past_key: Input | null,
      past_value: Input | null,
      seqlens_k: Input,
      total_sequence_length: Input,
      cos_cache?: Input | null,
      sin_cache?: Input | null,
      position_ids?: Input | null,
      attention_bias?: Input | null,
      head_sink?: Input | null,
      k_scale?: Input | null,
      v_scale?: Input | null,
      q_norm_weight?: Input | null,
      k_norm_weight?: Input | null,
      query_seqlens?: Input | null,
    ];
    attributes: {
      do_rotary?: number | bigint | boolean;
      rotary_interleaved?: number | bigint | boolean;
      qk_output?: number | bigint | boolean;
      sliding_window_cache?: number | bigint | boolean;
      num_heads: number | bigint | boolean;
      kv_num_heads: number | bigint | boolean;
      causal?: number | bigint | boolean;
      local_window_size?: number | bigint | boolean;
      smooth_softmax?: number | bigint | boolean;
      scale?: number;
      softcap?: number;
      k_quant_type?: "NONE";
      v_quant_type?: "NONE";
      kv_cache_bit_width?: number | bigint | boolean;
      qk_norm_epsilon?: number;
    };
    result: Tensor;
  };
  /** MatMulInteger times the scales, plus a bias. */
  "com.microsoft.MatMulIntegerToFloat": {
    inputs: [
      A: Input,
      B: Input,
      a_scale: Input,
      b_scale: Input,
      a_zero_point?: Input | null,
      b_zero_point?: Input | null,
      bias?: Input | null,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** A times weights of 2, 4 or 8 bits that are scaled in blocks, plus a bias. */
  "com.microsoft.MatMulNBits": {
    inputs: [
      A: Input,
      B: Input,
      scales: Input,
      zero_points?: Input | null,
      g_idx?: Input | null,
      bias?: Input | null,
    ];
    attributes: {
      K: number | bigint | boolean;
      N: number | bigint | boolean;
      block_size: number | bigint | boolean;
      bits?: number | bigint | boolean;
      accuracy_level?: number | bigint | boolean;
      weight_prepacked?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Attention on queries, keys and values plus a bias. */
  "com.microsoft.MultiHeadAttention": {
    inputs: [
      query: Input,
      key: Input,
      value: Input,
      bias?: Input | null,
      key_padding_mask?: Input | null,
      attention_bias?: Input | null,
      past_key?: Input | null,
      past_value?: Input | null,
      past_sequence_length?: Input | null,
      cache_indirection?: Input | null,
    ];
    attributes: {
      num_heads: number | bigint | boolean;
      mask_filter_value?: number;
      scale?: number;
      unidirectional?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Conv with X, W and the result channels-last. */
  "com.microsoft.NhwcConv": {
    inputs: [X: Input, W: Input, B?: Input | null];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
    };
    result: Tensor;
  };
  /** Attention on 8-bit input and weights. */
  "com.microsoft.QAttention": {
    inputs: [
      input: Input,
      weight: Input,
      bias: Input,
      input_scale: Input,
      weight_scale: Input,
      mask_index?: Input | null,
      input_zero_point?: Input | null,
      weight_zero_point?: Input | null,
      past?: Input | null,
    ];
    attributes: {
      num_heads: number | bigint | boolean;
      mask_filter_value?: number;
      scale?: number;
      unidirectional?: number | bigint | boolean;
      do_rotary?: number | bigint | boolean;
      past_present_share_buffer?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** Gemm of quantised matrices. */
  "com.microsoft.QGemm": {
    inputs: [
      A: Input,
      a_scale: Input,
      a_zero_point: Input,
      B: Input,
      b_scale: Input,
      b_zero_point: Input,
      C?: Input | null,
      y_scale?: Input | null,
      y_zero_point?: Input | null,
    ];
    attributes: { alpha?: number; transA?: number | bigint | boolean; transB?: number | bigint | boolean };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearAdd": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      other: Input,
      other_scale: Input,
      other_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearAveragePool": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      kernel_shape: readonly (number | bigint)[];
      ceil_mode?: number | bigint | boolean;
      count_include_pad?: number | bigint | boolean;
      channels_last?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearConcat": {
    inputs: [y_scale: Input, y_zero_point: Input, ...inputs: Input[]];
    attributes: { axis: number | bigint | boolean };
    result: Tensor;
  };
  /** QLinearConv in either layout. */
  "com.microsoft.QLinearConv": {
    inputs: [
      x: Input,
      x_scale: Input,
      x_zero_point: Input,
      w: Input,
      w_scale: Input,
      w_zero_point: Input,
      y_scale: Input,
      y_zero_point: Input,
      B?: Input | null,
    ];
    attributes: {
      auto_pad?: "NOTSET" | "SAME_UPPER" | "SAME_LOWER" | "VALID";
      dilations?: readonly (number | bigint)[];
      pads?: readonly (number | bigint)[];
      strides?: readonly (number | bigint)[];
      group?: number | bigint | boolean;
      kernel_shape?: readonly (number | bigint)[];
      channels_last?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearGlobalAveragePool": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: { channels_last?: number | bigint | boolean };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearLeakyRelu": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: { alpha?: number };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearMul": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      other: Input,
      other_scale: Input,
      other_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearReduceMean": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: { axes: readonly (number | bigint)[]; keepdims?: number | bigint | boolean };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearSigmoid": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearSoftmax": {
    inputs: [
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: { axis?: number | bigint | boolean; opset: number | bigint | boolean };
    result: Tensor;
  };
  /** The operator of that name, from and to quantised tensors. */
  "com.microsoft.QLinearWhere": {
    inputs: [
      condition: Input,
      X: Input,
      x_scale: Input,
      x_zero_point: Input | null,
      other: Input,
      other_scale: Input,
      other_zero_point: Input | null,
      y_scale: Input,
      y_zero_point?: Input | null,
    ];
    attributes: Record<string, never>;
    result: Tensor;
  };
  /** The same as QuantizeLinear. */
  "com.microsoft.QuantizeLinear": {
    inputs: [x: Input, y_scale: Input, y_zero_point?: Input | null];
    attributes: {
      axis?: number | bigint | boolean;
      block_size?: number | bigint | boolean;
      output_dtype?: DType | number;
      precision?: number | bigint | boolean;
      saturate?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** X * Sigmoid(alpha * X). */
  "com.microsoft.QuickGelu": { inputs: [X: Input]; attributes: { alpha?: number }; result: Tensor };
  /** Turns pairs of each head's elements by the angles of their position. */
  "com.microsoft.RotaryEmbedding": {
    inputs: [input: Input, position_ids: Input, cos_cache: Input, sin_cache: Input];
    attributes: {
      interleaved?: number | bigint | boolean;
      num_heads?: number | bigint | boolean;
      rotary_embedding_dim?: number | bigint | boolean;
      is_packed_batching?: number | bigint | boolean;
      scale?: number;
    };
    result: Tensor;
  };
  /** ONNX Runtime's name for RMSNormalization. */
  "com.microsoft.SimplifiedLayerNormalization": {
    inputs: [X: Input, scale: Input];
    attributes: {
      axis?: number | bigint | boolean;
      epsilon?: number;
      stash_type?: number | bigint | boolean;
    };
    result: Tensor;
  };
  /** GroupNorm of X + skip + bias. */
  "com.microsoft.SkipGroupNorm": {
    inputs: [X: Input, gamma: Input, beta: Input, skip: Input, bias?: Input | null];
    attributes: {
      activation: number | bigint | boolean;
      groups: number | bigint | boolean;
      channels_last?: number | bigint | boolean;
      epsilon?: number;
    };
    result: Tensor;
  };
  /** LayerNormalization of input + skip + bias. */
  "com.microsoft.SkipLayerNormalization": {
    inputs: [input: Input, skip: Input, gamma: Input, beta?: Input | null, bias?: Input | null];
    attributes: { epsilon?: number };
    result: Tensor;
  };
  /** RMSNormalization of input + skip + bias. */
  "com.microsoft.SkipSimplifiedLayerNormalization": {
    inputs: [input: Input, skip: Input, gamma: Input, bias?: Input | null];
    attributes: { epsilon?: number };
    result: Tensor;
  };
  /** The tokens of each string, by a pattern or between separators. */
  "com.microsoft.Tokenizer": {
    inputs: [X: Input];
    attributes: {
      mark: number | bigint | boolean;
      mincharnum: number | bigint | boolean;
      pad_value: string;
      separators?: readonly string[];
      tokenexp?: string;
    };
    result: Tensor;
  };
  /** alpha * A * B, where both may be transposed. */
  "com.microsoft.TransposeMatMul": {
    inputs: [A: Input, B: Input];
    attributes: { alpha?: number; transA?: number | bigint | boolean; transB?: number | bigint | boolean };
    result: Tensor;
  };
}
