"""Real data for the models: photographs, sentences, speech and a table."""

import gzip
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from huggingface_hub import hf_hub_download
from oracle import Array, Oracle, Tensors
from PIL import Image, ImageOps
from scipy.signal import resample_poly
from sklearn.datasets import load_sample_images

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)

TEXTS = [
    "The ferry left the harbour an hour late, because fog had settled on the water during the night and the "
    "pilot would not move until he could see the second buoy. Most of the passengers slept. A few stood at "
    "the rail with paper cups of coffee, and watched the cormorants dry their wings on the breakwater. By "
    "noon the sky had cleared, the island lay green and sharp on the horizon, and a schoolteacher was "
    "telling anyone who would listen how its lighthouse had been built in 1874 from granite that was cut on "
    "the mainland and rowed across, block by block, over three summers. Nobody believed her until they saw "
    "the numbers that the masons had carved into every stone.",
    "What a dull, overlong film.",
    "I loved every page of this book!",
]

VOICE = ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")

# In eSpeak's notation, on which Piper's voices are trained.
UTTERANCES = [
    # Please call me tomorrow morning.
    "plˈiːz kˈɔːl mˌiː təmˈɑːɹoʊ mˈɔːɹnɪŋ.",  # noqa: RUF001
    # The quick brown fox jumps over the lazy dog.
    "ðə kwˈɪk bɹˈaʊn fˈɑːks dʒˈʌmps ˌoʊvɚ ðə lˈeɪzi dˈɑːɡ.",  # noqa: RUF001
]


def photographs(count: int, height: int, width: int) -> Array:
    """scikit-learn's two photographs, normalised as for ImageNet. Further ones are ever closer crops."""
    originals = [Image.fromarray(pixels) for pixels in load_sample_images().images]
    crops = [
        ImageOps.fit(originals[index % 2], (width, height), bleed=0.4 * (index // 2) / max(count // 2, 1))
        for index in range(count)
    ]
    normalized = (np.stack(crops).astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
    return np.ascontiguousarray(normalized.transpose(0, 3, 1, 2))


def voice_settings() -> dict[str, Any]:
    repository, file = VOICE
    return json.loads(Path(hf_hub_download(repository, f"{file}.json")).read_text(encoding="utf-8"))


def voice_feeds(utterance: int) -> Tensors:
    """Piper's inputs. With both noise scales at zero, its random operators have no effect."""
    table = voice_settings()["phoneme_id_map"]
    symbols = "_".join(f"^{UTTERANCES[utterance]}$")
    ids = [number for symbol in symbols for number in table[symbol]]
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }


def speech(utterance: int, rate: int) -> Array:
    """An utterance as Piper speaks it, with a quarter of a second of silence on either side."""
    samples = Oracle(Path(hf_hub_download(*VOICE))).run(voice_feeds(utterance))["output"].ravel()
    resampled = resample_poly(samples, rate, voice_settings()["audio"]["sample_rate"])
    return np.pad(resampled, rate // 4).astype(np.float32)


def passengers() -> tuple[pd.DataFrame, Array]:
    """The Titanic's passengers, some of unknown age, and their fates. scikit-learn ships the list."""
    archive = files("sklearn.datasets") / "tests/data/openml/id_40945/data-v1-dl-16826755.arff.gz"
    columns = {0: "pclass", 1: "survived", 3: "sex", 4: "age", 8: "fare", 10: "embarked"}
    with archive.open("rb") as packed, gzip.open(packed, "rt") as text:
        table = pd.read_csv(text, header=None, comment="@", na_values="?", usecols=list(columns))
    table = table.rename(columns=columns).fillna({"embarked": "unknown"})
    fates = np.where(table.pop("survived") == 1, "survived", "died")
    return table.astype({"age": np.float32, "fare": np.float32, "sex": object, "embarked": object}), fates
