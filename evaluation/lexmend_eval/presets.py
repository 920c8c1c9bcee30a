"""Named configurations: the paper's tables and figures at full size, and a small first run."""

from dataclasses import dataclass, replace

from lexmend_eval.config import FACTORIAL_ARMS, ExperimentConfig
from lexmend_eval.studies.registry import PAPER_VARIANTS


@dataclass(frozen=True)
class Preset:
    study: str
    description: str
    configs: tuple[ExperimentConfig, ...]


_LLAMA = "hf:meta-llama/Llama-3.1-8B-Instruct"
_LLAMA_70B = "hf:meta-llama/Llama-3.3-70B-Instruct"
_OPEN_MODELS = (
    "hf:google/gemma-2-9b-it",
    _LLAMA,
    "hf:mistralai/Mistral-7B-Instruct-v0.3",
    "hf:Qwen/Qwen3.5-9B",
)
_FOUR_TASKS = ("boolq", "piqa", "hellaswag", "gsm8k")
_TWO_TASKS = ("boolq", "gsm8k")
_TYPOS = ("keyboard", "typoswap")
_RATES = (0.05, 0.1, 0.2, 0.3)
_CHINESE = ("zh-keyboard", "zh-typoswap", "zh-filler")

_MAIN = ExperimentConfig(_OPEN_MODELS, _FOUR_TASKS, (*_TYPOS, "filler"), n=1000)
_N100 = ExperimentConfig(tasks=_TWO_TASKS, noises=_TYPOS, seeds=(42,), n=100)
_GPT_4O = replace(_N100, models=("openai:gpt-4o",), tasks=_FOUR_TASKS)
_GPT_5 = tuple(replace(_GPT_4O, models=("openai:gpt-5.4",), reasoning_effort=e) for e in ("none", "high"))
_ALL_MODELS = (*_GPT_5, _GPT_4O, replace(_MAIN, noises=_TYPOS))
_LARGE = replace(_N100, models=(_LLAMA_70B,))
_TABLE9_DEFENSES = ("spellcheck", "noise-aware", "self-repair", "rewriter", "lexmend")
_RETOKENIZING = ("paper:majority+characters", "paper:majority+greedy")
_TOKENIZER_LEVEL = replace(_N100, models=_OPEN_MODELS, noises=("typoswap",))

_DIVERSION = replace(_MAIN, rates=_RATES, seeds=(42,), n=100)
_INTERVENED = ExperimentConfig((_LLAMA,), ("gsm8k",), ("keyboard",), seeds=(42,), n=100)
_PROBES = replace(_INTERVENED, interventions=("calibration", "restoration"))

_SMALL = ExperimentConfig(
    ("hf:google/flan-t5-base",),
    ("sample",),
    _TYPOS,
    rates=(0.1, 0.3),
    defenses=("spellcheck", "lexmend", "oracle"),
    seeds=(42, 43),
    n=None,
)

PRESETS = {
    "small": Preset("run", "flan-t5-base on the shipped sample; minutes on a CPU", (_SMALL,)),
    "table2": Preset("run", "four open models and four tasks at r = 0.1", (_MAIN,)),
    "table3": Preset("run", "open and frontier models side by side", _ALL_MODELS),
    "table4": Preset(
        "run",
        "fragmentation against length",
        (ExperimentConfig((_LLAMA,), ("gsm8k",), ("filler", "padding", *_TYPOS), seeds=(42,), n=500),),
    ),
    "table7": Preset(
        "run",
        "GSM-IC, noise aimed at a span",
        (replace(_N100, models=_OPEN_MODELS, tasks=("gsm_ic",), noises=()),),
    ),
    "table8": Preset(
        "run", "ASR and OCR controls", (_LARGE, replace(_LARGE, noises=("asr", "ocr"), rates=(0.1, 0.2)))
    ),
    "table9": Preset(
        "run",
        "every mitigation",
        (
            replace(_N100, models=(_LLAMA,), defenses=_TABLE9_DEFENSES, rewriter=_LLAMA_70B),
            replace(_TOKENIZER_LEVEL, defenses=("paper", "lexmend", "oracle")),
        ),
    ),
    "table10": Preset(
        "run",
        "direct against chain of thought",
        (replace(_GPT_4O, style="direct"), replace(_GPT_4O, style="cot")),
    ),
    "table11": Preset("run", "GPT-4o", (_GPT_4O,)),
    "table12": Preset("run", "GPT-5.4 with and without reasoning", _GPT_5),
    "table13": Preset("run", "table 2 at the other rates", (replace(_MAIN, rates=(0.05, 0.2, 0.3)),)),
    "figure2": Preset("run", "accuracy by rate", (replace(_MAIN, rates=_RATES),)),
    "figure4": Preset("run", "the grid of table 3", _ALL_MODELS),
    "figure5": Preset("run", "frontier models' drop by task", (*_GPT_5, _GPT_4O)),
    "appendix-d": Preset(
        "run",
        "a 70B model, harder maths and Chinese",
        (
            replace(_LARGE, tasks=(*_TWO_TASKS, "math_algebra"), noises=_MAIN.noises),
            replace(_LARGE, tasks=("cmath",), noises=_CHINESE),
        ),
    ),
    "appendix-o": Preset(
        "run",
        "every variant of the paper's defense",
        (replace(_TOKENIZER_LEVEL, defenses=(*PAPER_VARIANTS, *_RETOKENIZING, "oracle")),),
    ),
    "table18": Preset(
        "tokens",
        "filler against keyboard noise",
        (replace(_N100, models=_OPEN_MODELS, noises=("filler", "keyboard"), rates=_RATES),),
    ),
    "table19": Preset(
        "tokens",
        "Chinese",
        (ExperimentConfig((_LLAMA,), ("cmath",), _CHINESE, _RATES[:3], seeds=(42,), n=200),),
    ),
    "figure8": Preset("tokens", "token count and overlap by rate", (replace(_MAIN, rates=_RATES),)),
    "table14": Preset(
        "diversion", "four models, tasks and rates; also figures 3, 6, 9 and 10", (_DIVERSION,)
    ),
    "table5": Preset(
        "intervene", "attention, content and both", (replace(_TOKENIZER_LEVEL, interventions=FACTORIAL_ARMS),)
    ),
    "table17": Preset(
        "intervene", "embedding replacement", (replace(_INTERVENED, interventions=("embedding",)),)
    ),
    "figure11": Preset(
        "intervene",
        "suppression",
        (replace(_INTERVENED, tasks=_FOUR_TASKS, n=200, interventions=("suppress-0.5", "suppress-0.9")),),
    ),
    "table20": Preset(
        "intervene",
        "calibration and prompt restoration",
        (replace(_PROBES, tasks=("boolq",), noises=_TYPOS), replace(_PROBES, tasks=("hellaswag",))),
    ),
    "table6": Preset("regress", "the numeral hit on GSM8K", (replace(_TOKENIZER_LEVEL, tasks=("gsm8k",)),)),
    "table15": Preset(
        "regress", "each predictor alone; also table 16", (replace(_DIVERSION, noises=_TYPOS),)
    ),
    "figure12": Preset(
        "case",
        "Llama 3.1 under keyboard noise",
        (ExperimentConfig((_LLAMA,), defenses=("lexmend",), seeds=(42,)),),
    ),
}
