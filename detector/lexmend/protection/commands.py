"""Shell commands that are typed into a sentence without quotes."""

import re
from collections.abc import Iterator

from lexmend.protection.scanning import ScannedText, create_word_set, join_alternatives
from lexmend.protection.spans import Span, find_matches

_PROGRAM_NAMES = create_word_set(
    "adb apk apt apt-get cd chgrp chmod choco chown cmake conda cp crontab ctest deno dnf dotnet dpkg docker "
    "docker-compose ffmpeg gcloud git gradle gradlew grep gsutil heroku ipconfig journalctl kubectl ls "
    "minikube mkdir mv mvn netsh nmcli npm npx nvm pacman pip pip3 pipx pnpm podman psql pyenv pytest rg rm "
    "rmdir rsync rustup scp ssh systemctl terraform ufw wget winget yum zypper"
)
# These are everyday words or typos too, so they count only where a command is expected.
_WORD_PROGRAM_NAMES = create_word_set(
    "ansible artisan aws az bash brew bun bundle cargo cat composer curl echo export flask flutter gem gh go "
    "helm java ln make nano ng node php ping poetry python python3 rails rake ruby service snap source swift "
    "tar touch uv vagrant vim yarn"
)
_KEYWORDS = _PROGRAM_NAMES | _WORD_PROGRAM_NAMES | {"sudo"}
_PROGRAMS, _WORD_PROGRAMS = join_alternatives(_PROGRAM_NAMES), join_alternatives(_WORD_PROGRAM_NAMES)
_VERBS = r"add|build|clone|exec|get|init|install|mod|new|remove|require|run|test|uninstall|update|upgrade"
_PROSE = (
    r"a|after|an|and|are|as|at|because|before|but|by|can|did|does|fail(?:s|ed)|for|from|g[ai]ves?|has|how|i"
    r"|if|in|is|it|just|keeps|like|me|my|of|on|or|said|says|so|some|that|the|then|this|to|vs|was|what|when"
    r"|why|with"
)
_ARGUMENT = rf"(?:\ (?!(?:{_PROSE})\b)[^\sA-Z][^\s,;?]*+)"
_COMMAND = re.compile(
    rf"""(?<![\w-])(?=[a-z][\w-]*+\ )(?:
      (?:sudo\ \S++|{_PROGRAMS}) {_ARGUMENT}
        (?: (?:(?<=install)|(?<=add)|(?<=run)|(?<=get)|(?<=checkout)|(?<=compose)|(?<=start))
            {_ARGUMENT}{{1,3}}+
          | \ origin\b {_ARGUMENT}?
        )?
    | (?:{_WORD_PROGRAMS})\ (?:{_VERBS}) {_ARGUMENT}{{1,2}}+
    )""",
    re.VERBOSE,
)
_EXPECTED_COMMAND = re.compile(
    rf"""(?: (?:^|:\ ) (?=(?:sudo|{_PROGRAMS})\ | (?:{_WORD_PROGRAMS})(?:\ \S++){{1,3}}+[ \t]*+\r?\n)
      | \b(?:[Rr]an|[Rr]un(?:s|ning)?|[Tt]yp(?:ed?|ing)|[Tt]ried|[Ee]xecut(?:ed?|ing)|[Ee]nter(?:ed)?
          |did|command)\ )
    (?P<literal>(?:sudo\ \S++|{_PROGRAMS}|{_WORD_PROGRAMS}) {_ARGUMENT}{{1,5}}+)""",
    re.VERBOSE | re.MULTILINE,
)
_FLAGGED = re.compile(r"(?<![\w-])(?:[a-z][\w.-]{0,30}+\ ){1,2}--?[a-zA-Z][\w-]*+(?:\ [a-z]\S*+)?")


def find_commands(scanned: ScannedText) -> Iterator[Span]:
    if scanned.has_any(_KEYWORDS):
        yield from find_matches(scanned.text, _COMMAND, _EXPECTED_COMMAND)
    if " -" in scanned.text:
        yield from find_matches(scanned.text, _FLAGGED)
