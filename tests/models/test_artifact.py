import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from lexmend_models.artifact import ASSETS, CONFIG_FILE, read_config, verify_files
from lexmend_models.errors import ModelUnavailableError

REFERENCE_OUTPUTS = json.loads(Path(__file__).with_name("reference_outputs.json").read_bytes())


def test_every_data_file_has_a_checksum():
    names = {path.name for path in ASSETS.iterdir()} - {CONFIG_FILE, "NOTICE.md"}
    assert names == read_config(ASSETS).checksums.keys()


@pytest.mark.parametrize("name", [CONFIG_FILE, "context_ranker.onnx", "lexicon.tsv.xz"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: bytes(len(data)), None])
def test_a_damaged_file_gives_one_line_that_names_it(tmp_path, name, damage):
    directory = shutil.copytree(
        ASSETS, tmp_path / "assets", copy_function=lambda old, new: Path(new).symlink_to(old)
    )
    (directory / name).unlink()
    if damage:
        (directory / name).write_bytes(damage((ASSETS / name).read_bytes()))
    with pytest.raises(ModelUnavailableError) as raised:
        verify_files(directory, read_config(directory))
    assert (
        str(raised.value)
        == f"the model file {directory / name} is missing or damaged. Install lexmend again."
    )


def test_thresholds_change_the_digest_but_not_that_of_the_files():
    config = read_config(ASSETS)
    changed = replace(config, thresholds=replace(config.thresholds, name=0.123))
    assert changed.compute_digest() != config.compute_digest()
    assert changed.compute_files_digest() == config.compute_files_digest()


def test_the_reference_outputs_are_of_this_artifact():
    assert REFERENCE_OUTPUTS["digest"] == read_config(ASSETS).compute_digest()


@pytest.mark.parametrize("expected", REFERENCE_OUTPUTS["outputs"], ids=lambda output: output["input"][:30])
def test_outputs_are_the_reference_ones(guard, expected):
    result = guard.repair(expected["input"])
    assert result.text == expected["text"]
    # Another processor family rounds the language model's activations differently.
    assert [edit.confidence for edit in result.edits] == pytest.approx(expected["confidences"], abs=0.04)
