"""Makes FOLDER/NAME/model.onnx and its test cases for models of the catalog."""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import onnx
import torch
from cases import record_cases
from recipes import RECIPES


def prepare(entry: dict[str, Any], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    model = folder / "model.onnx"
    RECIPES[entry["recipe"]](entry["source"], model, **entry["options"])
    onnx.checker.check_model(model)
    cases = record_cases(model, **entry["inputs"])
    # Written last, so that an interrupted export never passes for a cached one.
    (folder / "manifest.json").write_text(json.dumps({"entry": entry, "cases": cases}, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+", metavar="name")
    arguments = parser.parse_args()
    catalog = json.loads(Path(__file__).with_name("catalog.json").read_text())
    torch.set_num_threads(1)
    for name in arguments.names:
        print(f"Preparing {name}: {catalog[name]['description']}", flush=True)
        prepare(catalog[name], arguments.folder / name)


if __name__ == "__main__":
    main()
