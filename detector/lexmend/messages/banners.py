"""Documents between banner lines, such as "--- BEGIN DOCUMENT ---" and "--- END DOCUMENT ---"."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span

_BANNER = re.compile(
    r"""^(?:[-=*]{2,80}+\ ?|\[)
    (?: (?P<opening>begin|start|contents?\ (?:of|from)) | end )\b [^\n]{0,200}?[-=*\]][ \t\r]*+$""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def find_banner_blocks(text: str) -> Iterator[Span]:
    """Yield each block from an opening banner to the next closing one."""
    start = None
    for banner in _BANNER.finditer(text):
        if banner["opening"]:
            start = banner.start() if start is None else start
        elif start is not None:
            yield start, banner.end()
            start = None
