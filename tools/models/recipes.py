"""The ways to turn a Hugging Face repository into an ONNX file. The catalog names them."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import timm
import torch
from caffe2_style import build_resnet
from exporters import export
from huggingface_hub import hf_hub_download
from transformers import AutoModel

TOKEN_AXES = {0: "batch", 1: "sequence"}


def published(source: str, target: Path, *, file: str) -> None:
    """Takes an ONNX file as its authors exported it."""
    shutil.copyfile(hf_hub_download(source, file), target)


def image_classifier(source: str, target: Path, **options: Any) -> None:
    """Exports a timm model with a dynamic batch."""
    export(
        timm.create_model(f"hf-hub:{source}", pretrained=True),
        target,
        # The dynamo exporter would fix an axis whose example has size 1.
        examples={"input": torch.zeros(2, 3, 224, 224)},
        input_axes={0: "batch"},
        outputs={"logits": {0: "batch"}},
        **options,
    )


def caffe2_resnet(source: str, target: Path) -> None:
    """Writes a timm ResNet the way Caffe2's exporter did."""
    onnx.save(build_resnet(timm.create_model(f"hf-hub:{source}", pretrained=True)), target)


class TextEncoder(torch.nn.Module):
    """A BERT-like encoder with positional inputs and, if `pooled`, a sentence embedding too."""

    def __init__(self, encoder: torch.nn.Module, pooled: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.pooled = pooled

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        tokens = self.encoder(
            input_ids=input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids
        ).last_hidden_state
        if not self.pooled:
            return (tokens,)
        weights = attention_mask.unsqueeze(-1).expand(tokens.size()).float()
        mean = (tokens * weights).sum(1) / weights.sum(1).clamp(min=1e-9)
        return tokens, torch.nn.functional.normalize(mean, dim=1)


def text_encoder(source: str, target: Path, *, attention: str, pooled: bool = False, **options: Any) -> None:
    """Exports a Transformers encoder with a dynamic batch and sequence length."""
    # With no padding in the example, tracing would drop the mask from the graph.
    mask = torch.tensor([[1] * 8, [1] * 5 + [0] * 3])
    outputs = {"last_hidden_state": TOKEN_AXES}
    if pooled:
        outputs["sentence_embedding"] = {0: "batch"}
    export(
        TextEncoder(AutoModel.from_pretrained(source, attn_implementation=attention), pooled),
        target,
        examples={
            "input_ids": torch.ones_like(mask),
            "attention_mask": mask,
            "token_type_ids": torch.zeros_like(mask),
        },
        input_axes=TOKEN_AXES,
        outputs=outputs,
        **options,
    )


RECIPES: dict[str, Callable[..., None]] = {
    "published": published,
    "image_classifier": image_classifier,
    "caffe2_resnet": caffe2_resnet,
    "text_encoder": text_encoder,
}
