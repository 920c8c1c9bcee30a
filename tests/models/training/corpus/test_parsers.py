import gzip
import json
import pickle

import pytest

from training.corpus.parsers import (
    articles,
    dialogue,
    forums,
    instructions,
    markup,
    medical,
    protected,
    software,
)

SENTENCE = "This sentence is long enough to be a paragraph."


@pytest.fixture(autouse=True)
def disable_sampling(monkeypatch):
    monkeypatch.setattr(markup, "is_sampled", lambda text, percent: True)


def encode_json(value):
    return json.dumps(value).encode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"---\ntitle: {SENTENCE}\n---\n{SENTENCE}\n\nShort.", [SENTENCE]),
        (f"{SENTENCE} See **[this](http://a/b_(c))**.", [f"{SENTENCE} See this."]),
        (f"{SENTENCE} Run `ls -l`.", [f"{SENTENCE} Run \x02`ls -l`\x03."]),
        (f"<p>{SENTENCE} Run <code>ls</code> &amp; exit.</p>", [f"{SENTENCE} Run \x02`ls`\x03 & exit."]),
        ("```sh\nls\n\npwd\n```", ["\x02```\nls\n\npwd\n```\x03"]),
        ("<pre><code>a &lt; b\n</code></pre>", ["\x02```\na < b\n```\x03"]),
        (f"{SENTENCE} It is\nwrapped.\n- An item", [f"{SENTENCE} It is wrapped.\n- An item"]),
        (f"| {SENTENCE} |\n\n    {SENTENCE}", []),
    ],
)
def test_markdown_becomes_paragraphs_with_protected_code(text, expected):
    assert list(markup.split_markdown(text)) == expected


@pytest.mark.parametrize(
    ("parser", "content", "expected"),
    [
        (articles.parse_wikiextractor, f"<doc>\nTitle\n{SENTENCE * 2}\n</doc>".encode(), [SENTENCE * 2]),
        (articles.parse_openstax, f'**{SENTENCE}**{{: data-type="term"}}'.encode(), [SENTENCE]),
        (dialogue.parse_persona_chat, b'a,"b\nUser 1: Say ""hi"".\nUser 2: Bye."\n', ['Say "hi".', "Bye."]),
        (
            dialogue.parse_hh_rlhf,
            gzip.compress(encode_json({"chosen": "\n\nHuman: Why?\n\nAssistant: So.\n\nHuman: Oh."})),
            ["Why?", "Oh."],
        ),
        (
            forums.parse_stack_exchange_dump,
            f'<posts><row Title="Why?" Body="&lt;p&gt;{SENTENCE}&lt;/p&gt;"/></posts>'.encode(),
            ["Why?", SENTENCE],
        ),
        (forums.parse_staqc_titles, pickle.dumps({7: "How to sort"}, protocol=0), ["How to sort"]),
        (forums.parse_codenn_titles, b"1\t2\tHow to sort\tsorted(x)\t0\nbroken", ["How to sort"]),
        (
            instructions.parse_gsm8k,
            encode_json({"question": "Sum?", "answer": "It is <<1+1=2>>2.\n#### 2"}),
            [["Sum?", "It is 2."]],
        ),
        (
            instructions.parse_natural_instructions,
            encode_json(
                {
                    "Definition": "Answer.",
                    "Instances": [{"input": f"Question: {SENTENCE}", "output": [f"{SENTENCE} ."]}],
                }
            ),
            ["Answer.", SENTENCE],
        ),
        (
            instructions.parse_prompt_library,
            f"act,prompt\na,{SENTENCE}\nb,Schreibe bitte einen langen Brief an uns".encode(),
            [SENTENCE],
        ),
        (
            medical.parse_medquad,
            b'<Question qid="1">Why?</Question><Answer>A  &amp; B\n\nC</Answer>',
            ["Why?", "A & B", "C"],
        ),
        (protected.parse_foreign_sentences, b"Guten Morgen.", ["\x02Guten Morgen.\x03"]),
        (
            software.parse_tldr_page,
            b"# tar\n\n> Archiver.\n\n- E[x]tract a file:\n\n`tar x`\n",
            ["tar: Archiver.", "Extract a file with tar"],
        ),
        (software.parse_awesome_list, b"- [tool](http://a) - Sorts files. `MIT`\n", ["tool - Sorts files."]),
    ],
)
def test_parser_yields_documents(parser, content, expected):
    assert [record for record in parser(content) if record] == expected


@pytest.mark.parametrize(("licence", "expected"), [("by", ["It works."]), ("by-nc", []), ("by-nd", [])])
def test_pubmed_central_articles_need_the_cc_by_licence(licence, expected):
    front_matter = f"<front>http://creativecommons.org/licenses/{licence}/2.0</front>"
    content = f"{front_matter}<p>It <italic>works</italic> [<xref>1</xref>].</p>".encode()
    assert list(medical.parse_pubmed_central(content)) == expected
