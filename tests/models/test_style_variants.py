import pytest

from lexmend_models.style_variants import is_style_variant


@pytest.mark.parametrize(
    "pair",
    [
        "dont don't",
        "thats that",
        "youre your",
        "thereee there",
        "goin going",
        "sooooo so",
        "colour color",
        "brother brothers",
        "walked walk",
        "a an",
    ],
)
def test_style_and_grammar_are_variants(lexicon, pair):
    assert is_style_variant(*pair.split(), lexicon)


@pytest.mark.parametrize("pair", ["teh the", "then than", "an and", "colur color", "becauses because"])
def test_typos_are_not_variants(lexicon, pair):
    assert not is_style_variant(*pair.split(), lexicon)
