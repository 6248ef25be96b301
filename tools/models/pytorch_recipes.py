"""Vision models and text encoders, exported from PyTorch."""

from pathlib import Path
from typing import Any

import onnx
import samples
import timm
import torch
import transformers
from caffe2_style import build_resnet
from exporters import TOKEN_AXES, Function, export

IMAGE_AXES = {0: "batch", 2: "height", 3: "width"}


def image_classifier(source: str, target: Path, **options: Any) -> None:
    """Exports a timm model with a dynamic batch."""
    export(
        timm.create_model(f"hf-hub:{source}", pretrained=True),
        target,
        # The dynamo exporter would fix an axis whose example has size 1.
        examples={"input": torch.zeros(2, 3, 224, 224)},
        inputs={"input": {0: "batch"}},
        outputs={"logits": {0: "batch"}},
        **options,
    )


def untrained_classifier(source: str, target: Path, **options: Any) -> None:
    """Exports a timm architecture with seeded random weights, and a dynamic batch and image size."""
    torch.manual_seed(0)
    # Normalising by the statistics of photographs keeps the signal from fading on its way through the layers.
    model = timm.create_model(source, bn_momentum=1.0)
    photographs = torch.from_numpy(samples.photographs(8, 224, 224))
    model.train()(photographs)
    export(
        model,
        target,
        examples={"input": photographs[:2]},
        inputs={"input": IMAGE_AXES},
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
        TextEncoder(transformers.AutoModel.from_pretrained(source, attn_implementation=attention), pooled),
        target,
        examples={
            "input_ids": torch.ones_like(mask),
            "attention_mask": mask,
            "token_type_ids": torch.zeros_like(mask),
        },
        inputs=dict.fromkeys(("input_ids", "attention_mask", "token_type_ids"), TOKEN_AXES),
        outputs=outputs,
        **options,
    )


def task_model(source: str, target: Path, *, task: str, **options: Any) -> None:
    """Exports a Transformers model with its head. `task` is what follows AutoModelFor in the class's name."""
    image = {"input": torch.zeros(2, 3, 224, 224)}
    mask = torch.tensor([[1] * 8, [1] * 5 + [0] * 3])
    examples, axes, outputs = {
        "ImageClassification": (image, {0: "batch"}, ["logits"]),
        "ObjectDetection": (image, IMAGE_AXES, ["logits", "pred_boxes"]),
        "SequenceClassification": (
            {"input_ids": torch.ones_like(mask), "attention_mask": mask},
            TOKEN_AXES,
            ["logits"],
        ),
    }[task]
    model = getattr(transformers, f"AutoModelFor{task}").from_pretrained(source)
    export(
        Function(model, lambda *inputs: model(*inputs).to_tuple()[: len(outputs)]),
        target,
        examples=examples,
        inputs=dict.fromkeys(examples, axes),
        outputs={name: {0: "batch"} for name in outputs},
        **options,
    )
