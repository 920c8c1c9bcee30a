"""A backtracking matcher over `re`'s own parse tree that counts its steps, since `re` reports none."""

import re
from re import _compiler, _parser
from re import _constants as ops


class CountingPattern:
    """Stands in for a compiled pattern. Results come from `re`; each call is replayed to count its steps."""

    def __init__(self, pattern):
        self.step_count = 0
        self._pattern = pattern
        self.groupindex = pattern.groupindex
        self._groups = {}
        self._tree = _parser.parse(pattern.pattern, pattern.flags)
        self._match_at = self._compile_sequence(list(self._tree), pattern.flags)

    def match(self, text, start=0, end=None):
        return self._run("match", text, start, end)

    def fullmatch(self, text, start=0, end=None):
        return self._run("fullmatch", text, start, end)

    def search(self, text, start=0, end=None):
        return self._run("search", text, start, end)

    def finditer(self, text, start=0, end=None):
        while start <= len(text) and (match := self.search(text, start, end)):
            yield match
            start = max(match.end(), match.start() + 1)

    def findall(self, text, start=0, end=None):
        return [match[0] for match in self.finditer(text, start, end)]

    def split(self, text, maxsplit=0):
        self.findall(text)
        return self._pattern.split(text, maxsplit)

    def sub(self, replacement, text):
        self.findall(text)
        return self._pattern.sub(replacement, text)

    def _run(self, method, text, start, end):
        self._text, self._end = text, len(text) if end is None else min(end, len(text))
        match = getattr(self._pattern, method)(text, start, self._end)
        spans = (
            (first, last)
            for first in range(start, (self._end if method == "search" else start) + 1)
            for last in self._match_at(first)
            if method != "fullmatch" or last == self._end
        )
        assert next(spans, None) == (match and match.span()), self._pattern.pattern
        return match

    def _compile_sequence(self, nodes, flags):
        """Return a function that yields, in `re`'s order, each end of a match at an offset."""
        if not nodes:
            return lambda offset: (offset,)
        match_first = self._compile_node(*nodes[0], flags)
        if len(nodes) == 1:
            return match_first
        match_rest = self._compile_sequence(nodes[1:], flags)
        return lambda offset: (end for middle in match_first(offset) for end in match_rest(middle))

    def _compile_node(self, op, argument, flags):
        if op is ops.BRANCH:
            branches = [self._compile_sequence(list(branch), flags) for branch in argument[1]]
            return lambda offset: (end for branch in branches for end in branch(offset))
        if op is ops.SUBPATTERN:
            return self._compile_group(*argument, flags)
        if op in (ops.MAX_REPEAT, ops.MIN_REPEAT, ops.POSSESSIVE_REPEAT):
            return self._compile_repeat(op, *argument, flags)
        if op in (ops.ASSERT, ops.ASSERT_NOT):
            return self._compile_lookaround(op, *argument, flags)
        if op is ops.GROUPREF:
            return lambda offset: self._match_reference(self._groups[argument], offset)
        atom = _compiler.compile(_parser.SubPattern(_parser.State(), [(op, argument)]), flags | re.UNICODE)

        def match_atom(offset):
            self.step_count += 1
            match = atom.match(self._text, offset, self._end)
            return (match.end(),) if match else ()

        return match_atom

    def _compile_group(self, number, added_flags, removed_flags, body, flags):
        match_body = self._compile_sequence(list(body), (flags | added_flags) & ~removed_flags)

        def match_group(offset):
            for end in match_body(offset):
                self._groups[number] = (offset, end)
                yield end

        return match_group

    def _compile_lookaround(self, op, direction, body, flags):
        match_body = self._compile_sequence(list(body), flags)
        width = body.getwidth()[0] if direction < 0 else 0

        def match_lookaround(offset):
            has_match = offset >= width and next(iter(match_body(offset - width)), None) is not None
            return (offset,) if has_match == (op is ops.ASSERT) else ()

        return match_lookaround

    def _compile_repeat(self, op, minimum, maximum, body, flags):
        match_body = self._compile_sequence(list(body), flags)

        def match_repeat(offset):
            if op is ops.MIN_REPEAT and not minimum:
                yield offset
            stack = [(offset, iter(match_body(offset)))]
            while stack:
                position, ends = stack[-1]
                end = next(ends, None) if len(stack) <= maximum else None
                if end is not None and end > position:
                    if op is ops.MIN_REPEAT and len(stack) >= minimum:
                        yield end
                    stack.append((end, iter(match_body(end) if len(stack) < maximum else ())))
                    continue
                stack.pop()
                if op is not ops.MIN_REPEAT and len(stack) >= minimum:
                    yield position
                if op is ops.POSSESSIVE_REPEAT:
                    return

        return match_repeat

    def _match_reference(self, span, offset):
        group = self._text[slice(*span)]
        self.step_count += len(group)
        return (offset + len(group),) if self._text.startswith(group, offset, self._end) else ()
