import copy
import os
import pickle
import re
import subprocess
import sys

import pytest
from datasets import Dataset
from datasets.fingerprint import Hasher

from lexmend import Guard, ModelUnavailableError
from lexmend.settings import ModelSettings

TEXT = "Waht is teh reciept of Zentirq for? Is it tehre? <note>a txet</note>"
SETTINGS = {
    "vocabulary": {"ZentriQ", "Kwik Loan", "Zyxel"},
    "protect": [re.compile("waht", re.IGNORECASE)],
    "min_confidence": 0.6,
    "context_tags": {"note", "memo", "aside"},
}


@pytest.fixture(scope="module")
def custom_guard():
    return Guard(**SETTINGS).extend_vocabulary(["reciept"])


def test_unpickled_guard_has_the_same_settings(custom_guard, guard):
    restored = pickle.loads(pickle.dumps(custom_guard))
    assert restored.repair(TEXT) == custom_guard.repair(TEXT) != guard.repair(TEXT)
    assert restored.fingerprint == custom_guard.fingerprint


def test_guards_unpickled_in_one_process_share_models(custom_guard):
    first, second = copy.deepcopy(custom_guard), copy.deepcopy(custom_guard.extend_vocabulary(["teh"]))
    assert first._corrector is second._corrector


def test_pickle_is_small_and_independent_of_use_and_hash_seed(custom_guard):
    custom_guard.repair_messages([{"role": "user", "content": TEXT}])
    program = f"""
import pickle, re
from lexmend import Guard
print(pickle.dumps(Guard(**{SETTINGS!r}).extend_vocabulary(["reciept"])).hex())
"""
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert bytes.fromhex(output.decode()) == pickle.dumps(custom_guard)
    assert len(pickle.dumps(custom_guard)) < 1000


def test_datasets_cache_key_depends_on_settings_and_model(guard, monkeypatch):
    key = Hasher.hash(guard)
    assert Hasher.hash(copy.copy(guard)) == key
    assert Hasher.hash(guard.extend_vocabulary(["Zyxel"])) != key
    upgraded = copy.copy(guard)
    del upgraded.fingerprint
    monkeypatch.setattr(guard._corrector, "model_digest", "another model")
    assert Hasher.hash(upgraded) != key


def test_load_error_is_raised_by_the_first_call_and_not_by_unpickling(guard, tmp_path, monkeypatch):
    pickled = pickle.dumps(guard)
    (tmp_path / "file").touch()
    monkeypatch.setenv("LEXMEND_CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(ModelSettings, "get_shared_corrector", ModelSettings.load_corrector)
    restored = pickle.loads(pickled)
    with pytest.raises(ModelUnavailableError, match="LEXMEND_CACHE_DIR"):
        restored.repair(TEXT)


def test_datasets_map_runs_in_two_processes(custom_guard):
    def repair_rows(rows):
        repairs = list(custom_guard.repair_batch(rows["text"]))
        return {"text": [repair.text for repair in repairs], "pid": [os.getpid()] * len(repairs)}

    texts = [TEXT, "Where is teh station?", "", "Nothing is wrong here."]
    mapped = Dataset.from_dict({"text": texts}).map(repair_rows, batched=True, num_proc=2)
    assert list(mapped["text"]) == [custom_guard.repair(text).text for text in texts]
    assert os.getpid() not in mapped["pid"]
