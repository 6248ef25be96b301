"""Models that decode with a cache, with the inputs and outputs that Optimum gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from exporters import TOKEN_AXES, Axes, Function, export
from merged_decoder import merge_decoders
from transformers import (
    AutoModelForCausalLM,
    DynamicCache,
    EncoderDecoderCache,
    WhisperForConditionalGeneration,
)


def cache_of(tensors: Sequence[torch.Tensor]) -> DynamicCache:
    """`tensors` has each layer's keys and then its values."""
    cache = DynamicCache()
    for layer, (keys, values) in enumerate(zip(tensors[::2], tensors[1::2], strict=True)):
        cache.update(keys, values, layer)
    return cache


def tensors_of(cache: DynamicCache) -> list[torch.Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def cache_axes(prefix: str, layers: int, length: str, part: str = "") -> Axes:
    names = [f"{prefix}.{layer}{part}.{kind}" for layer in range(layers) for kind in ("key", "value")]
    return {name: {0: "batch", 2: length} for name in names}


def language_model(source: str, target: Path, **options: Any) -> None:
    """Exports a Llama-like model as one graph, whose cache is empty at first."""
    model = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    config = model.config

    def step(ids: Any, mask: Any, positions: Any, *past: Any) -> tuple[torch.Tensor, ...]:
        result = model(ids, attention_mask=mask, position_ids=positions, past_key_values=cache_of(past))
        return result.logits, *tensors_of(result.past_key_values)

    past = cache_axes("past_key_values", config.num_hidden_layers, "past")
    examples = {
        "input_ids": torch.ones(2, 3, dtype=torch.int64),
        # With no padding in the example, tracing would drop the mask from the graph.
        "attention_mask": torch.tensor([[1] * 8, [0] + [1] * 7]),
        "position_ids": torch.tensor([[5, 6, 7], [4, 5, 6]]),
        **{name: torch.zeros(2, config.num_key_value_heads, 5, config.head_dim) for name in past},
    }
    mask_axes = {0: "batch", 1: "total"}
    export(
        Function(model, step),
        target,
        examples=examples,
        inputs={"input_ids": TOKEN_AXES, "attention_mask": mask_axes, "position_ids": TOKEN_AXES, **past},
        outputs={"logits": TOKEN_AXES, **cache_axes("present", config.num_hidden_layers, "total")},
        **options,
    )


def whisper_encoder(source: str, target: Path, **options: Any) -> None:
    encoder = WhisperForConditionalGeneration.from_pretrained(source).get_encoder()
    export(
        Function(encoder, lambda features: encoder(features).last_hidden_state),
        target,
        examples={"input_features": torch.zeros(2, encoder.config.num_mel_bins, 3000)},
        inputs={"input_features": {0: "batch"}},
        outputs={"last_hidden_state": {0: "batch"}},
        **options,
    )


def whisper_decoder(source: str, target: Path, **options: Any) -> None:
    """Exports the first step and the later ones, and merges them under an If."""
    model = WhisperForConditionalGeneration.from_pretrained(source)
    layers, heads, width = (
        model.config.decoder_layers,
        model.config.decoder_attention_heads,
        model.config.d_model,
    )

    def step(ids: Any, encoded: Any, *past: Any) -> tuple[torch.Tensor, ...]:
        own, cross = cache_of(past[: 2 * layers]), cache_of(past[2 * layers :])
        cache = EncoderDecoderCache(own, cross)
        hidden = model.get_decoder()(
            ids, encoder_hidden_states=encoded, past_key_values=cache, use_cache=True
        )
        return (
            model.proj_out(hidden.last_hidden_state),
            *tensors_of(own),
            *([] if past else tensors_of(cross)),
        )

    def export_step(length: int, past: Axes, present: Axes) -> onnx.ModelProto:
        export(
            Function(model, step),
            target,
            examples={
                "input_ids": torch.ones(2, length, dtype=torch.int64),
                "encoder_hidden_states": torch.zeros(2, 5, width),
                **{name: torch.zeros(2, heads, 5, width // heads) for name in past},
            },
            inputs={"input_ids": TOKEN_AXES, "encoder_hidden_states": {0: "batch", 1: "frames"}, **past},
            outputs={"logits": TOKEN_AXES, **present},
            **options,
        )
        return onnx.load(target)

    own_present = cache_axes("present", layers, "total", ".decoder")
    own_past = cache_axes("past_key_values", layers, "past", ".decoder")
    first = export_step(4, {}, own_present | cache_axes("present", layers, "cached_frames", ".encoder"))
    later = export_step(
        1, own_past | cache_axes("past_key_values", layers, "past_frames", ".encoder"), own_present
    )
    onnx.save(merge_decoders(first, later, empty_shape=[0, heads, 1, width // heads]), target)
