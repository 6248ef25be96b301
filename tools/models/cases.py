"""How each kind of model is run on the samples. The catalog gives the kind, and each case's arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import samples
from huggingface_hub import hf_hub_download
from oracle import Oracle, Tensors
from recording import Case
from tokenizers import BertWordPieceTokenizer, Tokenizer

MAX_NEW_TOKENS = 16
WHISPER_RATE = 16000
WHISPER_PROMPT = "<|startoftranscript|><|en|><|transcribe|><|notimestamps|>"


@dataclass
class Subject:
    """A model of the catalog, in the cache's folder `models`."""

    models: Path
    name: str
    source: str
    int8: bool
    base: "Subject | None"

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.models / self.name / "model.onnx", int8=self.int8)

    def run(self, case: Case, inputs: Tensors) -> Case:
        taken = {name: values for name, values in inputs.items() if name in self.oracle.input_shapes}
        return case.run(self.name, self.oracle, taken)


def photographs(model: Subject, count: int, height: int, width: int) -> Case:
    return model.run(Case(), {"input": samples.photographs(count, height, width)})


def sentences(model: Subject, rows: int, length: int) -> Case:
    """The first row is full; the others are padded."""
    tokenizer = BertWordPieceTokenizer(hf_hub_download(model.source, "vocab.txt"))
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length)
    encoded = tokenizer.encode_batch(samples.TEXTS[:rows])
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    inputs = {
        name: np.array([getattr(row, key) for row in encoded], np.int64) for name, key in fields.items()
    }
    return model.run(Case(), inputs)


def phonemes(model: Subject, utterance: int) -> Case:
    return model.run(Case(), samples.voice_feeds(utterance))


def passengers(model: Subject, rows: int) -> Case:
    table, _ = samples.passengers()
    return model.run(Case(), {name: table[[name]].to_numpy()[:rows] for name in table})


def audio_frames(model: Subject, rows: int, rate: int) -> Case:
    """Silero's frames of 32 ms, each after the last 4 ms of the one before."""
    size, context = rate * 32 // 1000, rate * 4 // 1000
    clips = [samples.speech(row, rate) for row in range(rows)]
    length = min(map(len, clips))
    audio = np.stack([clip[:length] for clip in clips])
    case = Case(carry={"stateN": "state"})
    first: Tensors = {"state": np.zeros((2, rows, 128), np.float32), "sr": np.array(rate, np.int64)}
    for start in range(0, length - size - context, size):
        model.run(case, {"input": audio[:, start : start + context + size], **(first if start == 0 else {})})
    return case


def spectrogram_feeds(source: str, rows: int) -> Tensors:
    # Only the environment that exports Whisper has this package.
    from transformers import WhisperFeatureExtractor

    clips = [samples.speech(row, WHISPER_RATE) for row in range(rows)]
    features = WhisperFeatureExtractor.from_pretrained(source)(clips, sampling_rate=WHISPER_RATE)
    return {"input_features": np.array(features.input_features, np.float32)}


def spectrograms(model: Subject, rows: int) -> Case:
    return model.run(Case(), spectrogram_feeds(model.source, rows))


def decode(model: Subject, case: Case, prompts: list[str], end: str) -> Case:
    """Decodes greedily from an empty cache. Shorter prompts are padded on the left."""
    tokenizer = Tokenizer.from_file(hf_hub_download(model.source, "tokenizer.json"))
    end_id = tokenizer.token_to_id(end)
    tokenizer.enable_padding(direction="left", pad_id=end_id)
    encoded = tokenizer.encode_batch(prompts, add_special_tokens=False)
    inputs = {"input_ids": np.array([row.ids for row in encoded], np.int64)}
    for name, shape in model.oracle.input_shapes.items():
        if name.startswith("past_key_values."):
            inputs[name] = np.zeros((len(prompts), shape[1], 0, shape[3]), np.float32)
            case.carry[name.replace("past_key_values", "present")] = name

    mask = np.array([row.attention_mask for row in encoded], np.int64)
    tokens = np.zeros((len(prompts), 0), np.int64)
    while tokens.shape[1] < MAX_NEW_TOKENS and not (tokens == end_id).any(1).all():
        has_cache = tokens.size > 0
        positions = (mask.cumsum(1) - 1).clip(0)
        inputs |= {
            "attention_mask": mask,
            "position_ids": positions[:, -1:] if has_cache else positions,
            "use_cache_branch": np.array([has_cache]),
        }
        model.run(case, inputs)
        tokens = np.hstack([tokens, case.values["input_ids"]])
        inputs, mask = {}, np.pad(mask, ((0, 0), (0, 1)), constant_values=1)
    case.text = [tokenizer.decode(row[(row == end_id).cumsum() == 0].tolist()).strip() for row in tokens]
    return case


def transcripts(model: Subject, rows: int) -> Case:
    """The model is Whisper's decoder, and its base the encoder."""
    assert model.base
    case = Case(carry={"last_hidden_state": "encoder_hidden_states"}, greedy=True)
    model.base.run(case, spectrogram_feeds(model.source, rows))
    return decode(model, case, [WHISPER_PROMPT] * rows, "<|endoftext|>")


def chats(model: Subject, *questions: str) -> Case:
    prompts = [f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n" for question in questions]
    return decode(model, Case(greedy=True), prompts, "<|im_end|>")


KINDS: dict[str, Callable[..., Case]] = {
    kind.__name__: kind
    for kind in (photographs, sentences, phonemes, passengers, audio_frames, spectrograms, transcripts, chats)
}
