import json
from pathlib import Path

import pytest

from lexmend import Guard

CASES = Path(__file__).parents[2] / "data" / "cases.jsonl"
KNOWN_FAILURES = {
    "case-format-16": "a line quoted with > is context, even if the user wrote it",
    "case-names-04": "a name is taken for a typo",
    "case-jargon-11": "a farming term is taken for a typo",
    "case-dialect-05": "a dialect word is taken for a typo",
    "case-phonetic-02": "a nearer word wins over the intended one",
    **dict.fromkeys(
        ("case-names-17", "case-real-word-01", "case-real-word-05", "case-phonetic-03", "case-phonetic-04"),
        "a typo is not repaired",
    ),
}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Waht is teh capital of Peru?", "What is the capital of Peru?"),
        ("how long shpuld i boil an egg", "how long should i boil an egg"),
        ("Write a leter to my dentist", "Write a letter to my dentist"),
        ("Please explaain the rules of chess", "Please explain the rules of chess"),
        ("Is it going to rain toimorrow?", "Is it going to rain tomorrow?"),
        ("We need more infromaton about the delivery", "We need more information about the delivery"),
        ("Where can I print a fotograph?", "Where can I print a photograph?"),
        ("The goverment raised taxes again", "The government raised taxes again"),
        ("write a questionaire about sleep", "write a questionnaire about sleep"),
        ("my axolotl is floatng at the top", "my axolotl is floating at the top"),
        ("The tenant shaIl keep the garden tidy.", "The tenant shall keep the garden tidy."),
        ("Put the keys onthe table", "Put the keys on the table"),
        ("What is the popul ation of Chile?", "What is the population of Chile?"),
        ("How far is Paris fro mthe coast?", "How far is Paris from the coast?"),
        ("Send the docurnent by Friday", "Send the document by Friday"),
        ("Please pay the inv0ice by Friday", "Please pay the invoice by Friday"),
        ("Who wrote the plays of Shakespaere?", "Who wrote the plays of Shakespeare?"),
        ("A letter form my landlord arrived today.", "A letter from my landlord arrived today."),
        ("Any good sugestions for a picnic?", "Any good suggestions for a picnic?"),
        ("A train is much faster then a bus.", "A train is much faster than a bus."),
        ("The soup is far to hot to eat.", "The soup is far too hot to eat."),
        ("My key board stopped working", "My keyboard stopped working"),
        ("My lamp dosent work", "My lamp doesn't work"),
        ("Give me a si,ple exam[le of a prob;em", "Give me a simple example of a problem"),
        ("Please trans;ate my emai; for the schoo; board", "Please translate my email for the school board"),
        (
            "we have so,e time but it;s late and i don;t mind",
            "we have some time but it's late and i don't mind",
        ),
        ("We left with out a map and bought tow tickets", "We left without a map and bought two tickets"),
        (
            "My bread is too dense.\nEDIT: I alredy tried more yeast",
            "My bread is too dense.\nEDIT: I already tried more yeast",
        ),
        ("Hold the phone caemra still", "Hold the phone camera still"),
        ("A '90s band playde at the kids' fair", "A '90s band played at the kids' fair"),
        ("hWere is the nearest station?", "Where is the nearest station?"),
        ("WHERE IS MY PAKCAGE RIGHT NOW", "WHERE IS MY PACKAGE RIGHT NOW"),
        ("It deosn’t start and my frined’s car is gone", "It doesn’t start and my friend’s car is gone"),
        ("🙂 Wirte a poem\r\n\r\nabout  the ocaen\t", "🙂 Write a poem\r\n\r\nabout  the ocean\t"),
        (
            "Thandiwe has 3 pens. Thandiwe buys 2 more. How many does Thnadiwe have?",
            "Thandiwe has 3 pens. Thandiwe buys 2 more. How many does Thandiwe have?",
        ),
    ],
)
def test_repairs(guard, typed, expected):
    assert guard.repair(typed).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "i dont think thats what shes after",
        "My favourite colour is grey, and the centre is 3 metres wide.",
        "My favorite color is gray, and the center is 3 meters wide.",
        "She go to school every day and have two brother.",
        "We are now able to ship it, and we are not late.",
        "It is not clear what to do not.",
        "The solution was hypotonic, then hypertonic.",
        "Let X be iid and show that the map is onto iff its rank is full.",
        "Is it a case of Membrano-proliferative disease?",
        "Does embarass have one r or two?",
        "we are just waitin for the bus",
        "Wie alt ist der Hund? Sandras Bruder hat ihn seit drei Jahren und er ist noch sehr klein.",
        "nooooo that is sooo unfair",
        "Ask Mr. Wether and Dr. Freind to join.",
        "Wie viele Eier legt ein Huhn in der Woche?",
        "Mwalimu ana vitabu vingi sana darasani leo.",
        "la reunion",
        "Where can I rent the equipments and the furnitures?",
        "Give the dog tree drops a day.",
        "We paid sixt dollars.",
        "Why does it start with out of memory errors?",
        "hvor er min adresse",
        "I keep writing adn instead of and.",
        "change the gate code word to tomatoe",
        "There is a lesion in the left hemipelvis.",
        "Is it tommorow or tomorrow?",
        "Plaese prooferad this: The libary is closd on Sundays.",
        "I set `retires = 3` in `confg`, so why is confg ignored?",
    ],
)
def test_correct_text_is_unchanged(guard, text):
    assert guard.repair(text).text == text


def test_prose_beside_protected_text_is_repaired(guard):
    typed = 'Explian why `pritn(x)` and "helo wrold" fail at https://example.com/teh in the secnod run'
    expected = 'Explain why `pritn(x)` and "helo wrold" fail at https://example.com/teh in the second run'
    assert guard.repair(typed).text == expected


def test_a_request_to_proofread_is_repaired_but_not_its_text(guard):
    assert guard.repair("Plaese proofread this: teh dog").text == "Please proofread this: teh dog"


def test_an_impersonal_mention_of_spelling_protects_only_its_sentence(guard):
    article = (
        "The modern spelling of the town dates from the last century. It lies on a rivre near the coast, and "
        "has a market, a harbor and two schools. Most of its people work on farms or in the nearby city."
    )
    assert guard.repair(f"{article} Which town is it?").text == f"{article} Which town is it?".replace(
        "rivre", "river"
    )


def test_english_beside_another_language_is_repaired(guard):
    french = "Nous avons pris un exemple dans le langage de la danse."
    assert (
        guard.repair(f"Please translaet this for me. {french}").text
        == f"Please translate this for me. {french}"
    )


@pytest.mark.parametrize("effort", ["standard", "thorough"])
def test_homophones_are_repaired_at_either_effort(effort):
    result = Guard(effort=effort).repair("Please check weather the shop is open, and witch bus goes their.")
    assert [edit.replacement for edit in result.edits] == ["whether", "which", "there"]


def test_thorough_effort_reads_words_that_standard_does_not(guard):
    text = "Waht is teh capital of Peru, and whcih rivers flow throuhg it or past it on their way to the sae?"
    standard, thorough = (
        sum(finding.surprisal is not None for finding in result.findings)
        for result in (guard.repair(text), Guard(effort="thorough").repair(text))
    )
    assert standard < thorough


def test_typos_deep_in_a_long_text_are_repaired(guard):
    filler = "The ferry leaves at noon and the bus meets it at the pier. " * 60
    assert guard.repair(f"{filler}Waht is the fare? {filler}").text == f"{filler}What is the fare? {filler}"


def create_case_parameter(case):
    reason = KNOWN_FAILURES.get(case["id"])
    marks = [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
    return pytest.param(case["noisy"], case["clean"], id=case["id"], marks=marks)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [create_case_parameter(json.loads(line)) for line in CASES.read_bytes().splitlines()],
)
def test_shipped_case(guard, typed, expected):
    assert guard.repair(typed).text == expected
