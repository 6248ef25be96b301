"""Models that onnxruntime's tools make of another model, as they make those on the hubs."""

from pathlib import Path

import onnx
import samples
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_model
from oracle import Tensors


class CalibrationPhotographs(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        self.feeds = ({"input": image[None]} for image in samples.photographs(8, 224, 224))

    def get_next(self) -> Tensors | None:
        return next(self.feeds, None)


def static_int8(base: Path, target: Path, *, form: str, activations: str) -> None:
    """Quantises an image model, with a scale for each channel of the weights."""
    quantization.quantize_static(
        base,
        target,
        CalibrationPhotographs(),
        quant_format=quantization.QuantFormat[form],
        activation_type=quantization.QuantType[activations],
        per_channel=True,
    )


def float16(base: Path, target: Path) -> None:
    """Makes every float32 value float16, the outputs too."""
    model = OnnxModel(onnx.load(base))
    model.convert_float_to_float16(keep_io_types=False, use_symbolic_shape_infer=False)
    model.save_model_to_file(str(target))


def fused_transformer(base: Path, target: Path) -> None:
    """Fuses a BERT into com.microsoft operators."""
    optimize_model(str(base), "bert", opt_level=0).save_model_to_file(str(target))


def four_bit(base: Path, target: Path, *, block_size: int) -> None:
    """Turns each product with a weight into MatMulNBits."""
    quantizer = MatMulNBitsQuantizer(onnx.load(base), block_size=block_size, is_symmetric=True)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))
