"""Building the request for an item, and grading the output."""

import re
from dataclasses import dataclass

from lexmend_eval.backends.base import Request
from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.base import AnswerFormat, ChoiceMethod, Item, Style
from lexmend_eval.tasks.extraction import FINAL_ANSWER_LINE, find_stop_offset

_COT_MAX_TOKENS = 512


@dataclass(frozen=True)
class PromptTemplate:
    answer_format: AnswerFormat
    style: Style = "direct"
    choices: ChoiceMethod = "generation"
    max_tokens: int | None = None
    system: str | None = None
    adds_instruction: bool = True
    """False for an extractive reader, and under `--template`, which has the team's own instruction."""

    def __post_init__(self) -> None:
        if self.choices == "likelihood" and self.style == "cot":
            raise BenchError("--choices likelihood requires --style direct")

    def build_request(self, item: Item, text: str, instruction_prefix: str = "") -> tuple[Request, int]:
        """Return the request for `text`, a version of the item's text, and its offset in the prompt."""
        prefix, answer_format = f"{instruction_prefix}\n\n" if instruction_prefix else "", self.answer_format
        if self._scores_endings(item):
            return Request(
                prefix + text, choices=item.endings, use_chat_template=False, system=self.system
            ), len(prefix)
        endings = "".join(
            f"\n{label}. {ending}" for label, ending in zip(answer_format.labels, item.endings, strict=False)
        )
        instruction = (
            answer_format.cot_instruction if self.style == "cot" else answer_format.direct_instruction
        )
        prompt = (
            prefix + text + endings + (f"\n\n{instruction}" if instruction and self.adds_instruction else "")
        )
        if self.choices == "likelihood":
            return Request(prompt, choices=answer_format.labels, system=self.system), len(prefix)
        is_short = self.style == "direct" and self.adds_instruction
        max_tokens = self.max_tokens or (answer_format.direct_max_tokens if is_short else _COT_MAX_TOKENS)
        return Request(prompt, max_tokens, self._get_stop_pattern(), system=self.system), len(prefix)

    def get_reference_answer(self, item: Item) -> str:
        """Return a correct output; for a chain of thought, the data set's worked solution."""
        answer = item.answers[0]
        if self._scores_endings(item):
            return item.endings[self.answer_format.labels.index(answer)]
        if self.style == "direct":
            return answer
        # GSM8K's solutions contain calculator annotations, which the prompt does not request.
        return re.sub(r"<<[^<>]*>>", "", item.solution) if item.solution else f"#### {answer}"

    def grade_output(self, item: Item, output: str) -> tuple[str | None, bool]:
        """Return the extracted answer, and whether it is correct.

        A server continues past the point at which an hf: model is stopped, so that part is ignored.
        """
        if self._scores_endings(item):
            answer: str | None = self.answer_format.labels[item.endings.index(output)]
        else:
            for pattern in (self._get_stop_pattern(), FINAL_ANSWER_LINE):
                output = output[: find_stop_offset(output, pattern)]
            answer = self.answer_format.extract_answer(output)
        is_equivalent = self.answer_format.is_equivalent
        return answer, answer is not None and any(
            is_equivalent(reference, answer) for reference in item.answers
        )

    def _scores_endings(self, item: Item) -> bool:
        return self.choices == "likelihood" and bool(item.endings)

    def _get_stop_pattern(self) -> str | None:
        is_short = self.style == "direct" and self.adds_instruction
        return self.answer_format.stop_pattern if is_short else FINAL_ANSWER_LINE
