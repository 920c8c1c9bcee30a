import re

import pytest

from lexmend_eval.backends.base import Encoding
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.defenses.paper import defense as paper
from lexmend_eval.defenses.paper.retokenization import Retokenizer
from lexmend_eval.defenses.paper.signals import WordSignals
from lexmend_eval.defenses.paper.thresholds import find_best_threshold, select_held_out_items
from lexmend_eval.defenses.spellcheck import apply_spellcheck, is_dictionary_word
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.store import read_run
from lexmend_eval.runner.trials import apply_defenses, create_trials
from lexmend_eval.studies.registry import PAPER_VARIANTS
from lexmend_eval.tasks.registry import load_task, sample_items
from lexmend_eval.text.spans import find_word_spans
from tests.evaluation.support.chat_server import QUESTIONS, ChatServer, answer_if_clean, build_response
from tests.evaluation.support.files import read_summary

# Rarity, fragmentation and surprisal. The thresholds below are 5, 0.4 and 10.
SIGNALS = {
    "a": (1, 1.0, 1),
    "Porblem": (9, 0.43, 15),
    "zephyr": (6, 0.5, 3),
    "form": (3, 0.25, 12),
    "quorum": (6, 0.17, 2),
    "125": (9, 1.33, 14),
}
TEXT = " ".join(SIGNALS)


def look_up_signals(text):
    return [
        WordSignals(*span, text[slice(*span)], *SIGNALS[text[slice(*span)]]) for span in find_word_spans(text)
    ]


@pytest.mark.parametrize(
    ("detector", "flagged"),
    [
        ("rarity", "Porblem zephyr quorum"),
        ("fragmentation", "Porblem zephyr"),
        ("surprisal", "Porblem form"),
        ("union", "Porblem zephyr form quorum"),
        ("majority", "Porblem zephyr"),
        ("precise", "Porblem"),
    ],
)
def test_paper_detectors_flag_expected_words(detector, flagged):
    thresholds = {"rarity": 5, "fragmentation": 0.4, "surprisal": 10}
    defended = paper.apply_defense(look_up_signals, thresholds, detector, "nearest2", TEXT)
    assert [TEXT[slice(*span)] for span in defended.flagged_spans] == flagged.split()
    assert defended.text == TEXT.replace("Porblem", "Problem")


@pytest.mark.parametrize(
    ("repair", "expected"),
    [
        ("distance2", "problem the for"),
        ("conservative", "porblen they for"),
        ("nearest2", "problem they form"),
        ("nearest1", "porblen they form"),
    ],
)
def test_paper_repairs_select_by_frequency_and_variants_by_distance(repair, expected):
    text = "porblen tehy form"
    assert paper.REPAIRS[repair](text, tuple(find_word_spans(text))).text == expected


def test_threshold_with_best_f1_is_chosen():
    assert find_best_threshold([2, 2, 2, 2, 5, 6, 7], [False, True, False, False, True, False, True]) == 5


@pytest.mark.parametrize(
    "config", [ExperimentConfig(), ExperimentConfig(n=8), ExperimentConfig(n=8, half="test", seeds=(42,))]
)
def test_threshold_items_are_disjoint_from_evaluated_items(config):
    task = load_task("sample")
    items, _ = select_held_out_items(config, task)
    evaluated = {
        item.text for seed in config.seeds for item in sample_items(task, config.n, seed, config.half)
    }
    assert len(items) >= 16
    assert evaluated.isdisjoint(item.text for item in items)


def test_spellcheck_keeps_case_and_everything_else():
    assert apply_spellcheck("Becuase it's  5pm,\nPELASE wait").text == "Because it's  5pm,\nPLEASE wait"


def test_greedy_retokenization_takes_longest_pieces():
    retokenize = Retokenizer(
        {"a": 0, "b": 1, "c": 2, "bc": 3, "ab": 4, "<0x41>": 5, "xy": 6}, special_ids=[]
    ).retokenize
    encoded = Encoding([0, 3, 5, 6], [(0, 1), (1, 3), (3, 4), (4, 6)])
    assert retokenize(encoded, [(0, 6)], "greedy") == (4, 2, 5, 6)
    assert retokenize(encoded, [(0, 6)], "characters") == (0, 1, 2, 5, 6)


def test_defense_receives_only_corrupted_texts():
    task, handed = load_task("sample"), []
    config = ExperimentConfig(noises=("keyboard",), seeds=(42,), n=3)
    trials = create_trials(config, task, "none", ["spy"], include_clean=False)
    list(apply_defenses(trials, {"spy": lambda *given: handed.append(given) or [DefenseResult("")] * 3}))
    assert handed == [([trial.corrupted.text for trial in trials],)]


def test_prompting_defenses_report_recovery(run_bench_cli, run_arguments, chat_server, output_directory):
    def rewrite(prompt):
        return build_response(
            next(question for question in QUESTIONS if question.split()[12] in prompt.split())
        )

    chat_server.respond = lambda p: (
        build_response("Gibberish") if p.startswith("Correct") else answer_if_clean(p)
    )
    defenses = ("--defense", "noise-aware", "--defense", "self-repair", "--defense", "rewriter")
    with ChatServer() as stronger:
        stronger.respond = rewrite
        rewriter = ("--rewriter", "openai:large", "--rewriter-url", stronger.url)
        assert run_bench_cli(*run_arguments, "--letters-only", *defenses, *rewriter) == 0
        stronger.shutdown()
    cells = {cell["defense"]: cell for cell in read_summary(output_directory)["cells"]}
    assert (cells["rewriter"]["recovery"], cells["rewriter"]["clean_change"]) == (1, 0)
    assert (cells["self-repair"]["recovery"], cells["self-repair"]["clean_change"]) == (0, -1)
    warned = {
        record.defense
        for record in read_run(output_directory).records
        if "may contain typing errors" in record.prompt
    }
    assert warned == {"noise-aware"}


@pytest.mark.parametrize(
    "reply",
    [
        build_response(None, "length"),
        build_response("Please tell", "length"),
        build_response("<think>Hm.</think>"),
    ],
)
def test_unusable_rewrite_falls_back_to_input(
    reply, run_bench_cli, run_arguments, chat_server, output_directory
):
    chat_server.respond = lambda prompt: reply if prompt.startswith("Correct") else answer_if_clean(prompt)
    assert run_bench_cli(*run_arguments, "--defense", "self-repair", "--max-tokens", 16, "-n", 3) == 0
    _, cell = read_summary(output_directory)["cells"]
    assert (cell["gave_up"], cell["clean_untouched"]) == (3, 1)
    assert {body.get("max_tokens") for body in chat_server.bodies if "Correct" in str(body)} == {None}


def flag_unknown_words(text):
    words = re.finditer("[A-Za-z]+", text)
    return [
        WordSignals(*word.span(), word[0], *[1 if is_dictionary_word(word[0]) else 9] * 3) for word in words
    ]


def test_detect_defaults_compare_paper_variants_with_lexmend(run_bench_cli, output_directory, monkeypatch):
    monkeypatch.setattr(ResourceCache, "_create_signal_function", lambda self, tokenizer: flag_unknown_words)
    assert run_bench_cli("detect", "-n", 2, "--noise", "typoswap", "--out", output_directory) == 0
    cells = [cell for cell in read_summary(output_directory)["cells"] if cell["noise"] == "typoswap"]
    assert {cell["defense"] for cell in cells if cell["recall"] > 0.5} == {
        *PAPER_VARIANTS,
        "spellcheck",
        "lexmend",
    }


def test_token_level_defenses_with_local_model(run_bench_cli, tiny_model, output_directory, monkeypatch):
    monkeypatch.setattr(ResourceCache, "_create_signal_function", lambda self, tokenizer: flag_unknown_words)
    model = ("--model", f"hf:{tiny_model('llama')}", "--max-tokens", 6)
    defenses = ("--defense", "paper:union+characters", "--defense", "paper")
    data = ("--noise", "typoswap", "--seed", 1, "-n", 4, "--half", "test")
    assert run_bench_cli("run", *model, *defenses, *data, "--out", output_directory) == 0
    noisy = [record for record in read_run(output_directory).records if record.noise == "typoswap"]
    none, characters, repaired = (
        sorted((r.item, r.prompt, r.output) for r in noisy if r.defense == name)
        for name in ("none", "paper:union+characters", "paper")
    )
    assert [row[:2] for row in characters] == [row[:2] for row in none] != [row[:2] for row in repaired]
    assert characters != none
