"""Confusion tables. The paper does not publish its own; these are model-written."""

_LETTER_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_DIGIT_ROW = ("1234567890",)


def _compute_neighbours(rows: tuple[str, ...]) -> dict[str, str]:
    # Each row is offset by half a key, so the keys form a hexagonal grid.
    centres = {
        key: (2 * column + row, row) for row, keys in enumerate(rows) for column, key in enumerate(keys)
    }
    return {
        key: "".join(
            other for other, (u, v) in centres.items() if (abs(x - u), abs(y - v)) in {(2, 0), (1, 1)}
        )
        for key, (x, y) in centres.items()
    }


KEY_NEIGHBOURS = _compute_neighbours(_LETTER_ROWS) | _compute_neighbours(_DIGIT_ROW)

OCR_CONFUSIONS = {
    "0": ("O",), "1": ("l", "I"), "2": ("Z",), "5": ("S",), "8": ("B",),
    "B": ("8",), "I": ("l", "1"), "O": ("0",), "S": ("5",), "Z": ("2",),
    "c": ("e",), "cl": ("d",), "d": ("cl",), "e": ("c",), "g": ("9", "q"), "h": ("b",), "i": ("l", "1"),
    "l": ("1", "I"), "m": ("rn",), "o": ("0",), "rn": ("m",), "s": ("5",), "u": ("v",), "w": ("vv",),
}  # fmt: skip

_HOMOPHONE_GROUPS = """
    to/too/two for/four one/won eight/ate their/there/they're your/you're its/it's by/buy no/know
    new/knew hour/our hours/ours week/weak right/write wait/weight weighs/ways way/weigh
    whole/hole piece/peace sell/cell sale/sail sum/some would/wood which/witch where/wear here/hear
    see/sea be/bee meat/meet pair/pear pairs/pears flour/flower made/maid male/mail plane/plain
    road/rode son/sun steel/steal tail/tale threw/through weather/whether blue/blew break/brake
    cent/sent cents/sense days/daze dear/deer fair/fare feet/feat great/grate high/hi in/inn
    night/knight not/knot need/knead or/oar passed/past red/read rose/rows role/roll so/sew
    time/thyme we/wee whose/who's you/ewe allowed/aloud board/bored bare/bear main/mane seen/scene
"""
_GROUPS = [group.split("/") for group in _HOMOPHONE_GROUPS.split()]
HOMOPHONES = {word: tuple(other for other in group if other != word) for group in _GROUPS for word in group}
