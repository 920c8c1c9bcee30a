import re

import pytest

from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.tasks.answer_formats import EXPRESSION, NUMBER, SHORT_TEXT, YES_NO, create_letter_format
from lexmend_eval.tasks.extraction import FINAL_ANSWER_LINE
from tests.evaluation.support.files import create_item

LETTER = create_letter_format("Which?", 4)


@pytest.mark.parametrize(
    ("answer_format", "output", "answer"),
    [
        (YES_NO, "Yes, it does.", "yes"),
        (YES_NO, "False", "no"),
        (YES_NO, "There is no doubt.\n#### yes", "yes"),
        (YES_NO, "<think>no, wait</think>Yes", "yes"),
        (YES_NO, "<think>perhaps no", None),
        (YES_NO, "Nobody knows.", None),
        (YES_NO, "There is no oxygen there.\nTherefore, yes.", "yes"),
        (YES_NO, "No it is not.", "no"),
        (YES_NO, "It is not true.", "no"),
        (YES_NO, "I have no way of knowing that.", None),
        (YES_NO, "Sorry, I cannot answer with yes or no.", None),
        (LETTER, "Answer: A since it is faster than B", "A"),
        (LETTER, "A seems best.", "A"),
        (LETTER, "I cannot choose between A and B.", None),
        (NUMBER, "To find the answer: first add 3 and 4.\nThat gives 7.", "7"),
        (LETTER, "B", "B"),
        (LETTER, "(c)", "C"),
        (LETTER, "A. He sits down.", "A"),
        (LETTER, "A dog would run, so the answer is **D**.", "D"),
        (LETTER, "A is better.", "A"),
        (LETTER, "A dog barks.", None),
        (LETTER, "E", None),
        (NUMBER, "3 + 4 = 7\n#### 7", "7"),
        (NUMBER, "#### $1,250.50 for 3 days", "1250.50"),
        (NUMBER, "#### 3 + 4 = 7", "7"),
        (NUMBER, "#### Final answer: -4", "-4"),
        (NUMBER, "#### Step 2: add 5\nThat makes 12.", "12"),
        (NUMBER, "She has 12 left.\n####", "12"),
        (NUMBER, "She has 12 left.\n#### Done", "12"),
        (NUMBER, "#### 2. Add the rest\nThat makes 12.", "12"),
        (NUMBER, "From 10-3 we get 7.", "7"),
        (NUMBER, "Pages 10-12", "12"),
        (NUMBER, r"So \boxed{\frac{1}{5}} of 20", "1/5"),
        (NUMBER, "3×6=18，答案是18包", "18"),
        (NUMBER, "I cannot tell.", None),
        (NUMBER, r"\boxed{12\,500}", "12500"),
        (NUMBER, r"The total is $4,\!200$.", "4200"),
        (NUMBER, "#### 36\u202f000", "36000"),
        (NUMBER, "#### 1 250 000", "1250000"),
        (NUMBER, "#### 3 100-dollar bills", "3"),
        (NUMBER, "#### 14, though you may think the answer is 30.", "14"),
        (EXPRESSION, r"\boxed{12\,500}", "12500"),
        (LETTER, "The answer is not A, since it is wet. B is correct.", "B"),
        (LETTER, "A is wrong and it cannot be C, which leaves B.", "B"),
        (LETTER, "#### B\nSome would say that the answer is A.", "B"),
        (LETTER, "#### B. Some would say that the answer is A.", "B"),
        (LETTER, "#### Reasoning\nSo the answer is C.", "C"),
        (YES_NO, "The answer is not yes, but no.", "no"),
        (EXPRESSION, r"\boxed{2}, no: \boxed{\frac{x}{2}}.", r"\frac{x}{2}"),
        (EXPRESSION, r"The answer is $\sqrt{2}$.", r"\sqrt{2}"),
        (EXPRESSION, "No idea.", None),
        (SHORT_TEXT, "Answer: Lima\nIt is large.", "Lima"),
        (SHORT_TEXT, " \n", None),
    ],
)
def test_answer_extraction(answer_format, output, answer):
    assert answer_format.extract_answer(output) == answer


@pytest.mark.parametrize(
    ("answer_format", "right", "given", "same"),
    [
        (NUMBER, "18", "18.00", True),
        (NUMBER, "1/5", "0.2", True),
        (NUMBER, "18", "-18", False),
        (NUMBER, "18", "81", False),
        (EXPRESSION, r"\frac{\sqrt{2}}{2}", r"\dfrac{1}{\sqrt2}", True),
        (EXPRESSION, "x^2+1", "1 + x^2", True),
        (EXPRESSION, "(1,2)", "(2,1)", False),
        (SHORT_TEXT, "the Denver Broncos", "Denver broncos.", True),
        (SHORT_TEXT, "1,000 km", "1000 km", True),
        (SHORT_TEXT, "A", "a.", True),
        (SHORT_TEXT, "A", "B", False),
        (SHORT_TEXT, "3.5", "35", False),
        (SHORT_TEXT, "-3", "3", False),
        (SHORT_TEXT, "C++", "C", False),
        (SHORT_TEXT, "Lima", "not Lima", False),
    ],
)
def test_answer_equivalence(answer_format, right, given, same):
    assert answer_format.is_equivalent(right, given) is same


@pytest.mark.parametrize(
    ("output", "is_complete"),
    [("#### $1,200\n", True), ("#### Yes.\n", True), ("#### 12", False), ("#### Step 1: add\n", False)],
)
def test_only_whole_answer_ends_chain_of_thought(output, is_complete):
    assert bool(re.search(FINAL_ANSWER_LINE, output)) is is_complete


@pytest.mark.parametrize("style", ["cot", "direct"])
def test_output_after_first_final_answer_is_ignored(style):
    output = "7 + 7 = 14\n#### 14\n\nQuestion: What is 5 times 6?\n#### 30"
    assert PromptTemplate(NUMBER, style).grade_output(create_item("?"), output)[0] == "14"
