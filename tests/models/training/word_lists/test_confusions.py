from training.word_lists.homophones import build_homophones, read_confusion_groups, subtract_confusions
from training.word_lists.lexicon import Entry
from training.word_lists.misspellings import Misspelling
from training.word_lists.sound_alikes import find_sound_alikes
from training.word_lists.words import differ_only_by_apostrophe, is_word

PRONUNCIATIONS = {
    "accept": "AE0 K S EH1 P T",
    "except": "IH0 K S EH1 P T",
    "safe": "S EY1 F",
    "save": "S EY1 V",
    "sieve": "S IH1 V",
    "tire": "T AY1 ER0",
    "tyre": "T AY1 ER0",
    "its": "IH1 T S",
    "it's": "IH1 T S",
    "cheap": "CH IY1 P",
    "cheep": "CH IY1 P",
}


def test_sound_alikes_of_common_words_exclude_regional_and_apostrophe_pairs():
    lexicon = {
        word: Entry(
            word, 25 if word == "cheep" else 45, 1, 0, is_regional=word == "tyre", is_suggestible=True
        )
        for word in PRONUNCIATIONS
    }
    pronunciations = {word: [phonemes.split()] for word, phonemes in PRONUNCIATIONS.items()}
    assert find_sound_alikes(pronunciations, lexicon) == {
        "accept": {"except"},
        "except": {"accept"},
        "safe": {"save"},
        "save": {"safe"},
        "cheap": {"cheep"},
    }


def test_homophones_take_inflections_and_recorded_errors_from_sound_alikes():
    sound_alikes = {"braking": {"breaking"}, "seller": {"cellar"}, "wet": {"wed"}}
    homophones = build_homophones(
        [["brake", "break"]], sound_alikes, [Misspelling("cellar", "seller", False)]
    )
    assert homophones == {
        "brake": {"break"},
        "break": {"brake"},
        "braking": {"breaking"},
        "seller": {"cellar"},
    }
    assert subtract_confusions(sound_alikes, homophones) == {"wet": {"wed"}}


def test_confusion_groups_hold_distinct_words():
    for first, *others in read_confusion_groups():
        assert others
        assert all(map(is_word, [first, *others]))
        assert not any(differ_only_by_apostrophe(first, other) for other in others)
