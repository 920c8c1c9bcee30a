import pytest


@pytest.fixture(scope="session")
def lexicon(guard):
    return guard._corrector.lexicon
