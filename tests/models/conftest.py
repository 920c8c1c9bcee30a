import pytest

from lexmend_models.artifact import ASSETS
from lexmend_models.bundle import prepare_artifact
from lexmend_models.cache import get_cache_directory
from lexmend_models.token_features import TokenFeaturizer


@pytest.fixture(scope="session")
def index_directory():
    return prepare_artifact(get_cache_directory())[1]


@pytest.fixture(scope="session")
def featurizer(index_directory):
    return TokenFeaturizer(ASSETS, index_directory)


@pytest.fixture(scope="session")
def lexicon(featurizer):
    return featurizer.lexicon
