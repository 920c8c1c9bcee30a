"""Rewrites the artifact's reference outputs, which a test compares with what it gives."""

import argparse
import json
from pathlib import Path

from lexmend import Guard
from lexmend_models.artifact import ASSETS, read_config


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.pin_outputs", description=__doc__)
    parser.add_argument("file", type=Path, help="tests/models/reference_outputs.json, whose inputs are kept")
    path, guard, outputs = parser.parse_args().file, Guard(), []
    for text in (output["input"] for output in json.loads(path.read_bytes())["outputs"]):
        result = guard.repair(text)
        confidences = [round(edit.confidence, 3) for edit in result.edits]
        outputs.append({"input": text, "text": result.text, "confidences": confidences})
    content = {"digest": read_config(ASSETS).compute_digest(), "outputs": outputs}
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
