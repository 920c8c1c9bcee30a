"""Fuzz the code that finds and splices text in JSON, against the standard parser.

    PYTHONPATH=service .venv-tools/bin/python -m tests.integration.fuzz_json -max_total_time=600

Other arguments go to libFuzzer too. An input that fails is saved under runs/.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lexmend_service"]):
    from lexmend_service.errors import InvalidBodyError, PayloadTooLargeError
    from lexmend_service.protocols import json_splice
    from lexmend_service.protocols.definitions import ENDPOINTS
    from lexmend_service.protocols.thinking import uses_signed_thinking

from tests.support.json_reference import (
    ESCAPES,
    check_splice,
    find_strings,
    pair_offsets,
    parse_with_stdlib,
)

SEEDS = [
    rb'{"messages": [{"role": "user", "content": "teh \ud83d\ude00 \"<q>a</q>\" \\ \u00e9\n"}], "n": 1.10}',
    b'{"messages": [{"role": "user", "content": [{"type": "text", "text": "<doc>\xc3\xa9</doc> b"}]}]}',
    b'{"input": [{"role": "user", "content": [{"type": "input_text", "text": "a"}]}], "input": "b"}',
    b'\xef\xbb\xbf { "prompt" : [ "a" , [1e400, null] , "\\ud83d" ] , "thinking": {"type": "enabled"} }',
    b'{"contents": [{"parts": [{"text": "a"}]}], "query": "b", "input_type": "query", "texts": ["c"]}',
    b'{"prompt": "a", "deep": ' + b"[" * 198 + b'"]"' + b"]" * 198 + b"}",
]
TOKENS = [*(escape.encode() for escape in ESCAPES), b'"":"",', b'"",', b"[]", b"{}", b"<q>", b"</doc>"]


def measure_depth(value):
    return 1 + max(map(measure_depth, value), default=0) if isinstance(value, list) else 0


def check_body(body):
    try:
        expected = parse_with_stdlib(body)
        # With objects as lists of values, so that a repeated key hides no nesting.
        shape = json.loads(body.decode("utf-8-sig"), object_pairs_hook=lambda pairs: [v for _, v in pairs])
        acceptable = measure_depth(shape) <= json_splice.MAX_DEPTH
    except ValueError, RecursionError:
        acceptable = False
    try:
        parsed = json_splice.parse_json(body)
    except InvalidBodyError, PayloadTooLargeError:
        assert not acceptable
        return
    assert acceptable
    assert json.dumps(parsed) == json.dumps(expected)

    strings = dict(find_strings(parsed))
    if isinstance(parsed, dict):
        uses_signed_thinking(parsed)
        for endpoint in ENDPOINTS:
            for turn in endpoint.find_turns(parsed):
                assert all(strings[path] == text for path, text in turn.strings)

    rng = random.Random(body)
    changes = {
        path: pair_offsets(sorted(rng.choices(range(len(text) + 1), k=4)), rng.choice(["", "a", 'é"\\😀']))
        for path, text in strings.items()
        if rng.random() < 0.8
    }
    check_splice(body, changes)


def main():
    Path("runs").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        corpus, dictionary = Path(directory, "corpus"), Path(directory, "dictionary")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS):
            (corpus / str(number)).write_bytes(seed)
        dictionary.write_text(
            "".join('"' + "".join(f"\\x{byte:02x}" for byte in token) + '"\n' for token in TOKENS)
        )
        options = [f"-dict={dictionary}", "-artifact_prefix=runs/", "-max_len=2048", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], *options, *sys.argv[1:], str(corpus)], check_body)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
