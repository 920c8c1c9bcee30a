import pytest

from lexmend.protection.rules import find_protected_spans


@pytest.fixture(scope="session")
def get_skipped_spans(lexicon):
    return lambda text: find_protected_spans(text, lexicon).get_skipped_spans()
