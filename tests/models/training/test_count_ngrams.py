import numpy as np

from lexmend_models.arrays import save_arrays
from lexmend_models.ngrams import NGRAM_TABLE, NgramTable, pack_ngrams
from training.count_ngrams import fill_buckets


def test_the_table_keeps_frequent_ngrams_and_has_few_false_positives(tmp_path):
    rng = np.random.default_rng(0)
    counted, unseen = pack_ngrams(*rng.integers(1, 200_000, (3, 2, 20_000)))
    counts = np.where(np.arange(len(counted)) < 1000, 10**6, 2)
    save_arrays(tmp_path, {NGRAM_TABLE: fill_buckets(counted, counts)})
    table = NgramTable(tmp_path)
    assert (table.get_levels(counted[:1000]) == 15).mean() > 0.99
    assert (table.get_levels(counted[1000:]) == 1).mean() > 0.8
    assert (table.get_levels(unseen) > 0).mean() < 0.003
