"""In each text, "wrogn" must be protected and "tpyo" must not."""

import re

import pytest

from lexmend.protection.rules import find_protected_spans


@pytest.mark.parametrize(
    "text",
    [
        "a tpyo\n```\nthe wrogn one\n```\nanother tpyo",
        "a tpyo ```an unclosed\nwrogn fence",
        "a tpyo\n~~~\nwrogn\n~~~",
        "a tpyo in `the wrogn` one",
        "a tpyo at https://example.com/wrogn?x=1, then a tpyo",
        "a tpyo in /var/wrogn or C:\\wrogn or wrogn.txt or wrogn_name or me@wrogn.org or #wrogn",
        "a tpyo in {wrogn} or {{ wrogn }} or <wrogn> or %(wrogn)s or $wrogn or [your wrogn]",
        "Dear [wrogn], your [order] has a tpyo",
        "[music] So today we cook. [tpyo] That was loud.",
        "a tpyo in $x + wrogn$ or \\( wrogn \\)",
        "it costs $3 for a tpyo and $4 for two",
        "set wrogn = 5 and fix the tpyo",
        "a **tpyo** (tpyo), tpyo... tpyo-like 🙂tpyo",
        "a tpyo here:\ndef f(x):\n    return wrogn\n\n    # wrogn too\nIs that a tpyo or is it not?",
        "a tpyo here:\n\nserver:\n  wrogn: 80\n\nwhy is there a tpyo in it",
        "a tpyo here:\nselect wrogn, b from t",
        "select the tpyo, and take it from the list",
        "a tpyo here:\n2026-01-02 10:00:00 wrogn thing happened",
        "a tpyo gives ValueError: wrogn value",
        "a tpyo here:\n| a | wrogn |\n|---|---|",
        "a tpyo here:\nname,wrogn,age\nann,1,2",
        "the tpyo came after git wrogn and so on",
        "the tpyo came when I ran pip install wrogn today",
        "the cargo tpyo was late",
        "the tpyo came from wrogn --force wrogn",
        "a tpyo in \"the wrogn one\" or “wrogn” or 'wrogn' isn't a tpyo",
        "the dogs' tpyo and the cats' bowls",
        "a tpyo in the folder named wrogn",
        "my username is miwrogn and I made a tpyo",
        "Fix this tpyo and proofread: a wrogn word",
        "The wrogn word is here. Check my spelling.",
        "how do you spell wrogn",
        "Mark what is wrong: the wrogn one",
        "Any mistakes here? The wrogn one.",
        "Repeat this back to me: a wrogn one",
        "is wrogn a real word",
        "a tpyo on the night of the spelling bee",
        "a tpyo here:\n[error] wrogn timed out",
        "a tpyo here:\nbash: wrogn: command not found",
        "the tpyo came after git chekout -b wrogn",
        "a tpyo when I ran make wrogn but no tpyo when I make tpyo",
        "it runs at 60 tpyo/hour and costs $5/tpyo in src/wrogn",
        "a tpyo here:\n    at wrogn (main.js:22:14)",
        "the variable wrogn has a tpyo",
        "my coupon code SAVE is tpyo",
        "  An indented tpyo is still prose.",
        "a tpyo here:\nzsh: command not found: wrogn",
        "while wrogn:\n    pass\n\nwhy is there a tpyo in it",
        "wrogn n < 10:\n    n += 1\n\nwhy is there a tpyo in it",
        "a tpyo here:\n./cart.go:17:2: undefined: wrogn",
        "a tpyo in <%= wrogn %> or <? wrogn ?>",
        "a tpyo on the cats named Tom and Miwrogn",
        "Why the tpyo?\n\n    wrogn numpy\n    wrogn hello\n",
        "Dear Ann,\n\n    This paragraph has a tpyo.\n",
        "What type of engine is this exactly? A tpyo.",
        "print exactly ten copies of the tpyo",
        "Select two numbers, and say why the tpyo differs from the product",
        "select distinct wrogn, b from t",
        "if I have two (big) dogs, what tpyo do they eat:",
        "a tpyo that starts with Hello {wrogn}",
        "three red pens and a tpyo at the Scrabble club",
        "is wrogn allowed in scrabble",
        "a tpyo on the latte, also spelled latté",
        "they do not fix or peg the tpyo",
        "don't fix anything in this wrogn line",
    ],
)
def test_what_is_protected(text, lexicon):
    protection = find_protected_spans(text, lexicon)
    found = {(match[0], protection.overlaps(*match.span())) for match in re.finditer("wrogn|tpyo", text)}
    assert found
    assert found <= {("wrogn", True), ("tpyo", False)}
