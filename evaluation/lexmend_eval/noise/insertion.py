"""Noise that inserts words and changes none: the controls for prompt length (section 5.2)."""

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.context import NoiseContext
from lexmend_eval.noise.substitution import list_keyboard_errors, perturb_words
from lexmend_eval.text.spans import Splice, apply_splices

_FILLERS = ("um,", "uh,", "like,", "you know,", "I mean,", "well,")
NEUTRAL_WORDS = ("just", "really", "simply", "actually", "basically", "indeed")


def insert_fillers(context: NoiseContext) -> list[Splice]:
    """Insert disfluencies after punctuation, and between other words if more are required."""
    text, starts = context.item.text, [start for start, _ in context.find_words()]
    count = context.get_perturbation_count(len(starts))
    pauses = [start for start in starts if start == 0 or text[:start].rstrip().endswith(tuple(",.;:?!"))]
    offsets = context.sample_sites(pauses, count)
    offsets += context.sample_sites(sorted(set(starts) - set(pauses)), count - len(offsets))
    return [((offset, offset), context.rng.choice(_FILLERS) + " ") for offset in offsets]


def insert_padding(context: NoiseContext) -> list[Splice]:
    """Insert neutral words until the token count equals that under keyboard noise of this rate and seed."""
    if (count_tokens := context.count_tokens) is None:
        raise BenchError("--noise padding requires a tokenizer")
    text, starts = context.item.text, [start for start, _ in context.find_words()]
    target_count = count_tokens(apply_splices(text, perturb_words(list_keyboard_errors, context))[0])
    offsets = starts[1:] or starts  # an insertion at the start would change the first word's tokens
    splices: list[Splice] = []
    # The limit on len(splices) bounds the loop for any tokenizer.
    while (
        offsets
        and len(splices) < target_count
        and count_tokens(apply_splices(text, splices)[0]) < target_count
    ):
        offset = context.rng.choice(offsets)
        splices.append(((offset, offset), context.rng.choice(NEUTRAL_WORDS) + " "))
    return splices
