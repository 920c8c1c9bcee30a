"""Measures recall at 1 of a dense retriever on NoiseQA's clean, mistyped and repaired questions.

    pip install ".[retrieval]"
    git clone https://github.com/noiseQA/NoiseQA
    python -m scripts.measure_retrieval NoiseQA --out docs/results/retrieval.json

Each question is matched against all passages by cosine similarity. Only the test split is used, since the
detector's thresholds are calibrated on the other questions. The 95% intervals are from a percentile
bootstrap over passages, because the questions about one passage are not independent.
"""

import argparse
import json
import shelve
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from scipy.stats import bootstrap

from lexmend import Guard, __version__

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CLEAN_FILE = "Natural/xquad-context-en-question-en.json"
MISTYPED_FILE = "Natural/xquad-keyboard-natural.json"

type Embedder = Callable[[Sequence[str]], NDArray[np.float32]]
"""Returns a row of unit length for each text."""


class Question(NamedTuple):
    clean: str
    mistyped: str
    """As a person retyped it, which may equal `clean`."""
    passage_index: int


def read_noiseqa(directory: Path) -> tuple[list[str], list[Question]]:
    """Return all passages, and the questions of the test split: those whose clean text has an odd CRC-32."""
    mistyped = {question_id: text for question_id, text, _ in read_squad_file(directory / MISTYPED_FILE)}
    passage_indices: dict[str, int] = {}
    questions = [
        Question(text, mistyped[question_id], passage_indices.setdefault(passage, len(passage_indices)))
        for question_id, text, passage in read_squad_file(directory / CLEAN_FILE)
    ]
    test_split = [question for question in questions if zlib.crc32(question.clean.encode()) % 2]
    return list(passage_indices), test_split


def read_squad_file(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the id, the text and the passage of each question."""
    for article in json.loads(path.read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            for question in paragraph["qas"]:
                yield question["id"], question["question"], paragraph["context"]


@cache
def load_embedding_model() -> Any:
    from sentence_transformers import SentenceTransformer  # takes seconds to import

    return SentenceTransformer(EMBEDDING_MODEL)


def embed_texts(texts: Sequence[str], cache_directory: Path) -> NDArray[np.float32]:
    """Embed the texts that are not in the cache yet, and return the embeddings of all."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    with shelve.open(cache_directory / EMBEDDING_MODEL.replace("/", "--")) as stored:
        if missing := [text for text in dict.fromkeys(texts) if text not in stored]:
            embeddings = load_embedding_model().encode(missing, normalize_embeddings=True)
            stored.update(zip(missing, embeddings, strict=True))
        return np.stack([stored[text] for text in texts])


def estimate_mean(values: NDArray[np.int_], clusters: NDArray[np.int_]) -> dict[str, Any]:
    """Return the mean of `values`, with an interval from resampling whole clusters."""
    _, cluster_indices, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    interval = bootstrap(
        (np.bincount(cluster_indices, weights=values), sizes),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return {"value": round(float(values.mean()), 4), "interval": np.round(interval, 4).tolist()}


def summarize_hits(hits: dict[str, NDArray[np.int_]], clusters: NDArray[np.int_]) -> dict[str, Any]:
    """`hits` has, for each condition and question, 1 if the question's own passage ranks first."""
    gains = hits["repaired"] - hits["mistyped"]
    return {
        "question_count": len(clusters),
        "recall_at_1": {condition: estimate_mean(values, clusters) for condition, values in hits.items()},
        "loss_from_typos": estimate_mean(hits["clean"] - hits["mistyped"], clusters),
        "gain_from_repair": estimate_mean(gains, clusters),
        "gained_count": int((gains > 0).sum()),
        "lost_count": int((gains < 0).sum()),
    }


def measure_retrieval(
    passages: Sequence[str], questions: Sequence[Question], guard: Guard, embed: Embedder
) -> dict[str, Any]:
    clean, mistyped, passage_indices = zip(*questions, strict=True)
    queries = {
        "clean": clean,
        "mistyped": mistyped,
        "repaired": [repair.text for repair in guard.repair_batch(mistyped)],
        "clean_repaired": [repair.text for repair in guard.repair_batch(clean)],
    }
    passage_embeddings, expected = embed(passages), np.array(passage_indices)
    hits = {
        condition: ((embed(texts) @ passage_embeddings.T).argmax(axis=1) == expected).astype(int)
        for condition, texts in queries.items()
    }
    is_changed = np.array([question.clean.split() != question.mistyped.split() for question in questions])
    changed_hits = {condition: values[is_changed] for condition, values in hits.items()}
    return {
        "passage_count": len(passages),
        "all_questions": summarize_hits(hits, expected),
        "changed_questions": summarize_hits(changed_hits, expected[is_changed]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("noiseqa", type=Path, help="a clone of github.com/noiseQA/NoiseQA")
    parser.add_argument("--out", type=Path, help="also write the summary to this JSON file")
    parser.add_argument(
        "--cache-dir", type=Path, default=user_cache_path("lexmend-embeddings"), help="for the embeddings"
    )
    arguments = parser.parse_args()
    try:
        passages, questions = read_noiseqa(arguments.noiseqa)
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}; pass a clone of noiseQA/NoiseQA")
    guard, embed = Guard(), partial(embed_texts, cache_directory=arguments.cache_dir)
    summary = {"version": __version__, "fingerprint": guard.fingerprint, "embedding_model": EMBEDDING_MODEL}
    output = json.dumps(summary | measure_retrieval(passages, questions, guard, embed), indent=1)
    print(output)
    if arguments.out:
        arguments.out.write_text(output + "\n")


if __name__ == "__main__":
    main()
