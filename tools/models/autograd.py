"""Writes PyTorch's gradients for a cached model of the catalog, as check_gradients.mjs requests them."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import timm
import torch
import transformers
from pytorch_recipes import TextEncoder
from recording import store_tensors
from torch.nn.utils.fusion import fuse_conv_bn_eval

# The relative L2 distance within which the runtime's activations must lie.
ACTIVATION_BOUND = 1e-4

Tensors = dict[str, torch.Tensor]


class GuidedRelu(torch.nn.Module):
    """A ReLU that checks the runtime's result and continues from it.

    Among millions of inputs, a few lie so near zero, or near a tie in a pool, that rounding picks the side.
    Each that differs would move the gradients before it by about 1e-3, and a bound that allowed for that
    would hide faults.
    """

    def __init__(self, activations: list[torch.Tensor]) -> None:
        super().__init__()
        self.activations = activations

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        given = self.activations.pop(0).double()
        own = x.detach().relu()
        if not (given - own).norm() <= ACTIVATION_BOUND * own.norm():
            raise ValueError(f"The result of a ReLU is off by {(given - own).norm() / own.norm():.1e}.")
        return given + (x - x.detach()) * (given > 0)


def image_classifier(source: str) -> torch.nn.Module:
    """With each normalisation folded into the convolution before it, as in the exported file."""
    model: torch.nn.Module = timm.create_model(f"hf-hub:{source}", pretrained=True).eval()
    for parent in list(model.modules()):
        previous = ""
        for name, child in list(parent.named_children()):
            if isinstance(child, torch.nn.BatchNorm2d):
                setattr(parent, previous, fuse_conv_bn_eval(getattr(parent, previous), child))
                setattr(parent, name, torch.nn.Identity())
            previous = name
    return model


def text_encoder(source: str) -> torch.nn.Module:
    encoder = transformers.AutoModel.from_pretrained(source, attn_implementation="eager")
    # PyTorch would keep the padding token's row from learning, although the result depends on it.
    encoder.get_input_embeddings().padding_idx = None
    return TextEncoder(encoder, pooled=False).eval()


class Subject:
    """The PyTorch model behind an exported file, in float64."""

    def __init__(self, entry: dict[str, Any], file: Path, wrt: list[str]) -> None:
        build = {"image_classifier": image_classifier, "text_encoder": text_encoder}[entry["recipe"]]
        self.model = build(entry["source"]).double().requires_grad_()
        self.activations: list[torch.Tensor] = []
        for name, module in list(self.model.named_modules()):
            if isinstance(module, torch.nn.ReLU):
                self.model.set_submodule(name, GuidedRelu(self.activations))
        self.weights: Tensors = {}
        self.transposed: set[str] = set()
        for initializer in onnx.load(file).graph.initializer:
            if initializer.name in wrt:
                self.find_weight(initializer.name, torch.tensor(onnx.numpy_helper.to_array(initializer)))

    def find_weight(self, name: str, values: torch.Tensor) -> None:
        """By its values, since the exporter renames what it folds or transposes."""
        for parameter in self.model.parameters():
            for form in (parameter, parameter.t()) if parameter.ndim == 2 else (parameter,):
                if form.shape == values.shape and torch.allclose(form.float(), values, rtol=1e-4, atol=1e-6):
                    self.weights[name] = parameter
                    if form is not parameter:
                        self.transposed.add(name)
                    return
        raise ValueError(f"No parameter has the values of {name}.")

    def gradients(self, feeds: Tensors, seed: torch.Tensor, activations: list[torch.Tensor]) -> Tensors:
        """For the float inputs and the weights."""
        self.activations[:] = activations
        inputs = {name: x.double().requires_grad_() for name, x in feeds.items() if x.is_floating_point()}
        output = self.model(*inputs.values()) if inputs else self.model(**feeds)[0]
        wrt = inputs | self.weights
        gradients = torch.autograd.grad(output, list(wrt.values()), seed.double())
        return {
            f"{name}_grad": gradient.t() if name in self.transposed else gradient
            for name, gradient in zip(wrt, gradients, strict=True)
        }


def read_tensor(folder: Path, stored: dict[str, Any]) -> torch.Tensor:
    return torch.from_numpy(np.fromfile(folder / stored["file"], stored["dtype"]).reshape(stored["shape"]))


def record(folder: Path, target: Path) -> None:
    manifest = json.loads((folder / "manifest.json").read_text())
    request = json.loads((target / "request.json").read_text())
    subject = Subject(manifest["entry"], folder / "model.onnx", request["wrt"])
    cases = []
    for index, (case, run) in enumerate(zip(manifest["cases"], request["runs"], strict=True)):
        feeds = {name: read_tensor(folder, stored) for name, stored in case["steps"][0]["inputs"].items()}
        activations = [read_tensor(target, stored) for stored in run["activations"]]
        gradients = subject.gradients(feeds, read_tensor(target, run["seed"]), activations)
        arrays = {name: values.float().numpy() for name, values in gradients.items()}
        cases.append(store_tensors(arrays, target, f"case{index}-gradient"))
    (target / "gradients.json").write_text(json.dumps(cases))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    record(arguments.folder, arguments.target)


if __name__ == "__main__":
    main()
