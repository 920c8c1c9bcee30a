import re
from pathlib import Path

import pytest

from lexmend_service import templates


@pytest.mark.parametrize("name", ["audit.css", "playground/page.css"])
def test_every_css_variable_is_defined(name):
    css = "".join((Path(templates.__file__).parent / file).read_text() for file in ("style.css", name))
    assert set(re.findall(r"var\((--[\w-]+)", css)) - set(re.findall(r"(--[\w-]+):", css)) == set()
