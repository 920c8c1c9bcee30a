"""Which messages make spelling the subject of the turns after them."""

import pytest

from lexmend.messages.spelling_requests import find_request_scope
from lexmend.protection.requests.keywords import VARIANTS
from lexmend.protection.scanning import ScannedText


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("system", "Repair misspellings without touching the style."),
        ("system", "Never paraphrase, only correct the grammar."),
        ("system", "Don't forget to flag typos."),
        ("system", "Fix typos but leave names and code unchanged."),
        ("system", "In your reply, list the typos."),
        ("system", "The input may have typos. Fix them."),
        ("system", "Act as a punctuation and grammar checker."),
        ("system", "You are a careful editor."),
        ("system", "You are a patient typing coach."),
        ("system", "Find the errors in each paragraph."),
        ("system", "Highlight every mistake."),
        ("system", "Put the sentences into standard English."),
        ("system", "Do not overlook misspellings."),
        ("system", "Hand the draft back with its mistakes gone."),
        ("user", "correct whatever i type"),
        ("user", "from here on flag my typos"),
        ("system", "Revisa la ortografía."),
        ("user", "I can't do spelling at all, test me"),
        ("user", "plz chcek my grammer"),
        ("user", "profread the next one"),
        ("user", "could you review my essay"),
        ("assistant", "Your next word is a large grey animal."),
        ("assistant", "Send it over and I'll proofread it."),
    ],
)
def test_a_request_covers_the_conversation(role, text):
    assert find_request_scope(ScannedText(text), role) == "conversation"


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("system", "Answer questions even when they have typos."),
        ("system", "Write with correct spelling."),
        ("system", "Check for typos in your replies."),
        ("system", "When a lookup fails, check for typos."),
        ("system", "Some messages come from dictation."),
        ("system", "Never mention or correct typos."),
        ("system", "Fix typos only if the user asks."),
        ("system", "You are a video editor."),
        ("system", "You teach chess. Point out any mistakes."),
        ("user", "explain the sleep spell"),
        ("user", "correct the typos in setup.py"),
        ("user", "I was checking my report and it is late"),
        ("user", "how do i turn off spell check"),
        ("assistant", "Spell scrolls are used up when read."),
        ("assistant", "Could you spell your surname?"),
    ],
)
def test_other_wording_covers_no_later_turn(role, text):
    assert find_request_scope(ScannedText(text), role) is None


def test_no_dictionary_word_is_taken_for_a_mistyped_keyword(guard):
    assert set(filter(guard._corrector.lexicon.is_dictionary_word, VARIANTS)) == set()
