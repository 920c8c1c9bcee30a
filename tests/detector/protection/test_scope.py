"""A rule covers the span that it is about, and no more."""

import pytest

from tests.detector.support.markup import find_violations


@pytest.mark.parametrize(
    "text",
    [
        "my card was ‹decliend›,can you ‹hlep›,its ‹urgnet›",
        "list the pros/‹cosn›",
        "look in «src/confg»",
        "clone «facebook/recat»",
        "I don`t know which ‹resturant› and I can`t ask",
        "how ‹lnog› is it\tand ‹waht› does it cost",
        "‹plese› ‹chekc› `a_b` `c_d` `e_f`",
        "‹waht› ‹dose› this do: `foo(x);`",
        "why ‹dose› this fail: x = f({a: 1});",
        "the most ‹i,portant› thing is that you ‹exp;ain› the ‹exam[le›",
        "how much ‹,oney› for ‹h3lp› with an ‹inv0ice›",
        "can you ‹hel[› me ‹[lease›",
        "id,note,state\nann,the order was delayed by «wether»,closed",
        "error: card ‹declinde› when i try to pay ‹onlnie›",
        "error: pathspec «mian» did not match, ‹waht› do i do",
        "README.md\n```\nWe «recieve»\n```sh\nls «seperate»\n```\nand «recieve»\n```\nnow ‹fxi› it",
        "4f1c2aa cache the «moe» routing «ids»\n91be07d skip «fattn» when cold",
        "it lies in [0, 1) so the ‹probabilty› is not in (0, 1]",
        "the «recom»-\n«mendations» are ‹redy›",
    ],
)
def test_punctuation_in_prose_is_not_code(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize(
    "text",
    [
        "my name is misspelled on my ‹crad› ‹plese› send one",
        "how can i avoid typing errors on a ‹tabelt›",
        "Mark writes ten sentences ‹evrey› day",
        "sorry for the typos, i ‹ned› ‹hlep›",
        "use British spelling and ‹explian› tides",
        "How do you spell «neccessary»? Also ‹waht› is the ‹captal› of Peru?",
        "Is this a real word? «irregardles»",
        "We are «plesed» to «anounce» it. Are there any typos?",
        "I think there are typos in here. We are «plesed» to «anounce» it.",
        "Which word is misspelled? «recieve», believe",
        "«Ths» is my essay.\n\nIt has «mistaks».\n\nProofread this and tell me: is it good?",
        "Can you fix my grammar: me and him «gos» «thre»",
        "‹Waht› is wrong here?\n```\n# exactly as written, misspelled\n```",
        "I cast a spell on the ‹dragn›",
        "Does this sound right: we «recieved» it",
        "We «recieved» it. Is my sentence okay?",
        "Correct this\n\nWe «recieved» it.",
        "Assess my essay. «Scool» matters.",
        "Is this message phishing?\nYour «acount» is locked.",
        "chcek the grammer: we «recieved» it",
        "her pupil wrote «wich» and «thier» in the test, ‹waht› now",
        "is it «tommorow»",
        "fix this - we «recieved» it",
        "‹plese› change the surname on my policy, it is misspelled",
        "is this sentence ok we «recieved» it today",
        "Is it right to say we «recieved» it?",
        "how do you say thanks in ‹itlaian›",
        "fix the typo «recieve» in the readme. Then ‹comit› it.",
        "my card was ‹decliend›. how do i fix it",
        "Is this right? 7 * 8 = 54, i ‹alwyas› forget",
        "i see errors when i ‹opne› the app",
        "how do i write a while loop correctly in ‹pyhton›",
        "how many characters are in the ‹secnod› season of the show",
        "As written, does the ‹leasse› allow pets?",
        "i made a typo in my booking, ‹plese› cancel it",
    ],
)
def test_a_request_about_spelling_covers_its_subject(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize(
    "phrase", ["There was a typo.", "Please check the spelling.", "How do you spell it?"]
)
def test_a_phrase_in_a_long_text_covers_only_its_surroundings(phrase, get_skipped_spans):
    filler = "We walked along the river until the evening. " * 100
    text = f"A ‹frist› line. {filler}{phrase} It says «wrogn» there. {filler}A ‹lsat› line."
    assert find_violations(text, get_skipped_spans) == []


@pytest.mark.parametrize("template", ["Proofread my essay.\n\n{}", "{}\n\nAre there any typos?"])
def test_a_request_at_either_end_covers_the_whole_text(template, get_skipped_spans):
    essay = "A «frist» line. " + "We walked along the river until the evening. " * 100 + "A «lsat» line."
    assert find_violations(template.format(essay), get_skipped_spans) == []


@pytest.mark.parametrize(
    "text",
    [
        "drwxr-xr-x 2 bo staff 64 May 1 «bakcups»\nhow do i ‹delte› it",
        "Untracked files:\n\t«recipies»\n\tmodified:   «scrpits»\n\nhow do i ‹ignroe› these",
        "docs  «recipies»  src\nwhat are these ‹foldres›",
        "x = f(y)\n‹expalin› this",
        "x = f(y)\nthis ‹fials›",
        "x = f(y)\n«retrun» this",
    ],
)
def test_a_listing_ends_at_the_typed_line(text, get_skipped_spans):
    assert find_violations(text, get_skipped_spans) == []
