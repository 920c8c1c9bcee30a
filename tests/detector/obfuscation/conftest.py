from functools import partial

import pytest

from lexmend.obfuscation.normalization import normalize


@pytest.fixture(scope="session")
def normalize_text(guard):
    return partial(normalize, lexicon=guard._corrector.lexicon)
