from tests.models.training.corpus.conftest import create_repository, repositories_directory

__all__ = ["create_repository", "repositories_directory"]
