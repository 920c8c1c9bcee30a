"""The table of corpus sources: repositories, licences and size limits."""

import math
import re
from dataclasses import dataclass

from training.corpus.parsers import (
    Parser,
    articles,
    dialogue,
    forums,
    instructions,
    markup,
    medical,
    protected,
    software,
)


@dataclass(frozen=True)
class Dataset:
    """The files of a GitHub repository whose paths match `path_pattern`. `licence` covers their text."""

    repository: str
    licence: str
    path_pattern: str
    parser: Parser
    size_limit_mb: float = math.inf


@dataclass(frozen=True)
class Source:
    """One kind of text. Its datasets are read in order until `size_limit_mb` is reached.

    `is_edited` marks published text, whose spelling is evidence for the lexicon.
    """

    name: str
    size_limit_mb: float
    datasets: tuple[Dataset, ...]
    is_edited: bool = False


_STACK_EXCHANGE = "CC-BY-SA"
"""Version 2.5, 3.0 or 4.0, by the date of the post, whatever repository holds the copy."""


def _define_dump(repository: str, path: str, size_limit_mb: float = math.inf) -> Dataset:
    """Describe a copy of the Posts.xml of one Stack Exchange site."""
    return Dataset(
        repository, _STACK_EXCHANGE, f"^{re.escape(path)}$", forums.parse_stack_exchange_dump, size_limit_mb
    )


# An allowlist, by the licence of the data set that each task was made from. Natural Instructions also has
# non-commercial tasks, and tasks made from evaluation sets.
TASK_DATASETS_BY_LICENCE = {
    "Apache-2.0": "abductivenli aqua casehold mathqa narrativeqa obqa",
    "CC-BY": "casino cosmosqa drop hybridqa iirc qasc qasper quartz quoref ropes socialiqa winogrande zest",
    "CC-BY-SA": "arc circa doqa eurlex hotpotqa snli",
    "MIT": "break commongen commonsenseqa creak defeasible duorc pubmedqa strategyqa svamp",
    "OANC": "mnli",
}
_TASK_DATASETS = "|".join(" ".join(TASK_DATASETS_BY_LICENCE.values()).split())

_FOREIGN_SIZE_LIMITS_MB = {
    "de es fr it nl pt": 0.7,
    "ca cs cy da eo et eu fi ha hr hu id lt lv ms nb-NO pl ro sk sl sq sv-SE sw tl tr vi yo": 0.18,
    "ar el hi ja ru zh-CN": 0.05,
}

_SOURCES = (
    Source(
        "instructions",
        60,
        (
            Dataset(
                "teknium1/GPTeacher",
                "MIT",
                r"^(Instruct|Toolformer)/.*dedupe-only.*json$",
                instructions.parse_gpteacher,
            ),
            Dataset(
                "yizhongw/self-instruct", "Apache-2.0", "all_instances_82K", instructions.parse_self_instruct
            ),
            Dataset(
                "orhonovich/unnatural-instructions",
                "MIT",
                r"core_data\.zip",
                instructions.parse_unnatural_instructions,
            ),
        ),
    ),
    Source(
        "questions",
        10,
        (
            Dataset(
                "google-research-datasets/natural-questions",
                "CC-BY-SA-3.0",
                r"NQ-open\.train",
                instructions.parse_natural_questions,
            ),
            Dataset("openai/grade-school-math", "MIT", r"data/train\.jsonl", instructions.parse_gsm8k),
        ),
    ),
    Source(
        "prompts",
        5,
        (
            Dataset(
                "PolyAI-LDN/task-specific-datasets",
                "CC-BY-4.0",
                r"banking_data/train\.csv",
                dialogue.parse_banking77,
            ),
            Dataset("clinc/oos-eval", "CC-BY-3.0", r"data/data_full\.json", dialogue.parse_clinc150),
            Dataset(
                "HannahKirk/prism-alignment", "CC-BY-4.0", r"data/conversations\.jsonl", dialogue.parse_prism
            ),
        ),
    ),
    Source(
        "chat",
        36,
        (
            Dataset(
                "alexa/Topical-Chat",
                "CDLA-Sharing-1.0",
                r"^conversations/train\.json",
                dialogue.parse_topical_chat,
            ),
            Dataset(
                "google-research-datasets/Synthetic-Persona-Chat",
                "CC-BY-4.0",
                r"\.csv$",
                dialogue.parse_persona_chat,
            ),
        ),
    ),
    Source(
        "support",
        14,
        (
            Dataset("asappresearch/abcd", "MIT", r"abcd_v1\.1\.json\.gz", dialogue.parse_abcd),
            Dataset(
                "budzianowski/multiwoz",
                "MIT",
                r"2\.2/train/dialogues_00",
                dialogue.parse_schema_guided_dialogue,
            ),
            Dataset(
                "google-research-datasets/dstc8-schema-guided-dialogue",
                "CC-BY-SA-4.0",
                r"^train/dialogues_\d\d[0-3]",
                dialogue.parse_schema_guided_dialogue,
            ),
        ),
    ),
    Source(
        "forum",
        50,
        tuple(
            Dataset(f"collapsed-stacks/{site}", "CC-BY-SA-3.0", r"questions/\d+/.*md$", markup.parse_markdown)
            for site in ("gadgets", "htw", "startups", "onstartups")
        ),
    ),
    Source(
        "tasks",
        70,
        (
            Dataset(
                "ghlai9665/natural-instructions-expansion",
                "Apache-2.0",
                rf"tasks/task\d+_({_TASK_DATASETS})_",
                instructions.parse_natural_instructions,
            ),
        ),
    ),
    Source(
        "technical",
        32,
        (
            Dataset("github/docs", "CC-BY-4.0", r"^content/.*md$", markup.parse_markdown, 14),
            Dataset("mdn/content", "CC-BY-SA-2.5", r"^files/en-us/.*md$", markup.parse_markdown),
        ),
        is_edited=True,
    ),
    Source(
        "medical",
        20,
        (Dataset("abachaa/MedQuAD", "CC-BY-4.0", r"\.xml$", medical.parse_medquad),),
        is_edited=True,
    ),
    Source(
        "foreign",
        10,
        tuple(
            Dataset(
                "common-voice/common-voice",
                "CC0-1.0",
                rf"^server/data/{language}/.*txt$",
                protected.parse_foreign_sentences,
                size_limit_mb,
            )
            for languages, size_limit_mb in _FOREIGN_SIZE_LIMITS_MB.items()
            for language in languages.split()
        ),
    ),
    Source("code", 2, (Dataset("python/cpython", "PSF-2.0", r"^Lib/\w+\.py$", protected.parse_python),)),
    Source(
        "wikipedia",
        140,
        (
            Dataset(
                "JohanMadsen/02807_Project",
                "CC-BY-SA-3.0",
                r"Dataset1/../wiki_",
                articles.parse_wikiextractor,
            ),
        ),
        is_edited=True,
    ),
    Source(
        "wikipedia_tail",
        70,
        (Dataset("ZhouYii/PatchedDistro", "CC-BY-SA-3.0", r"data/A./wiki_", articles.parse_wikiextractor),),
        is_edited=True,
    ),
    Source(
        "software",
        45,
        (
            Dataset("tldr-pages/tldr", "CC-BY-4.0", r"^pages/.*md$", software.parse_tldr_page),
            Dataset("vinta/awesome-python", "CC-BY-4.0", r"^README\.md$", software.parse_awesome_list),
            Dataset(
                "awesome-selfhosted/awesome-selfhosted",
                "CC-BY-SA-3.0",
                r"^README\.md$",
                software.parse_awesome_list,
            ),
            Dataset("docker/docs", "Apache-2.0", r"^content/.*md$", markup.parse_markdown),
            Dataset("huggingface/course", "Apache-2.0", r"^chapters/en/.*mdx$", markup.parse_markdown),
            Dataset(
                "LittleYUYU/StackOverflow-Question-Code-Dataset",
                _STACK_EXCHANGE,
                r"qid_to_title\.pickle$",
                forums.parse_staqc_titles,
            ),
            Dataset(
                "sriniiyer/codenn",
                _STACK_EXCHANGE,
                r"stackoverflow/\w+/(train|valid|test)\.txt$",
                forums.parse_codenn_titles,
            ),
            _define_dump("clevertech/ml-stack-answers", "data/Posts.xml"),  # Server Fault
            _define_dump("gjee1303/Programming-for-BigData-Assignments--NYU", "xmlregex/Posts.xml"),  # AI
            _define_dump("yu51a5/BigQueryApachePipeline", "Posts.xml"),  # GenAI
            Dataset(
                "jackchen0226/Stack-Exchange-Tags-Learning",
                _STACK_EXCHANGE,
                r"^data/robotics\.csv$",
                forums.parse_stack_exchange_questions,
            ),
        ),
    ),
    Source(
        "howto",
        52,
        (
            Dataset("ronaldl29/public-domain-recipes", "Unlicense", r"^content/.*md$", markup.parse_markdown),
            Dataset(
                "gagolews/teaching-data",
                _STACK_EXCHANGE,
                r"^travel_stackexchange_com_2017/Posts\.csv\.gz$",
                forums.parse_stack_exchange_titles,
            ),
            _define_dump("kevswanberg/beer_tentrr", "Posts.xml"),  # Beer
            _define_dump("Yoav-Shafir/Elasticsearch-Coffee-Search-Engine-JS", "Posts.xml"),  # Coffee
            _define_dump("sasiddiqui/confucius", "data/cooking.xml"),
            _define_dump("sasiddiqui/confucius", "data/music.xml"),
        ),
    ),
    Source(
        "opinion",
        32,
        (
            Dataset(
                "nbertagnolli/counsel-chat", "MIT", r"20200325_counsel_chat\.csv$", forums.parse_counsel_chat
            ),
            Dataset(
                "UKPLab/acl2016-convincing-arguments",
                "CC-BY-4.0",
                r"Ranking-CSV/.*csv$",
                forums.parse_convincing_arguments,
            ),
            Dataset(
                "stdlib-js/datasets-sotu", "CC0-1.0", r"^data/(19[6-9]|20\d)\d_.*json$", articles.parse_speech
            ),
            Dataset("purudpd/RecSys-QA", _STACK_EXCHANGE, r"dataset\.jsonl$", forums.parse_skeptics),
            _define_dump("collapsed-stacks/economics", "data/main/posts.xml"),
            _define_dump("jrfoster/spark-intro", "Posts.xml"),  # Mathematics Educators
            _define_dump("sasiddiqui/confucius", "data/history.xml", 12),
            _define_dump("sasiddiqui/confucius", "data/philosophy.xml"),
        ),
    ),
    Source(
        "clinical",
        48,
        (
            Dataset("abachaa/MTS-Dialog", "CC-BY-4.0", r"^Main-Dataset/.*csv$", medical.parse_mts_dialog),
            Dataset("philschatz/anatomy-book", "CC-BY-3.0", r"^contents/.*md$", articles.parse_openstax),
            Dataset("philschatz/microbiology-book", "CC-BY-3.0", r"^contents/.*md$", articles.parse_openstax),
            Dataset(
                "AshOlogn/Paragraph-level-Simplification-of-Medical-Texts",
                "CC-BY-4.0",
                r"^data/data\.json$",
                medical.parse_cochrane,
                22,
            ),
            Dataset("jayded/evidence-inference", "CC-BY", r"xml_files/.*nxml$", medical.parse_pubmed_central),
        ),
        is_edited=True,
    ),
    Source(
        "requests",
        15,
        (
            Dataset(
                "f/awesome-chatgpt-prompts", "CC0-1.0", r"^prompts\.csv$", instructions.parse_prompt_library
            ),
            Dataset("anthropics/hh-rlhf", "MIT", r"^harmless-base/.*jsonl\.gz$", dialogue.parse_hh_rlhf),
        ),
    ),
)

SOURCES = {source.name: source for source in _SOURCES}
