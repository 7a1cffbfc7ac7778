"""Compiles regular expressions to automata, by Thompson's construction.

Python's `re` checks the syntax and determines which characters each class or escape matches, so
only the structure is parsed here.
"""

import re
from typing import NamedTuple

import numpy as np

from . import _core

MAX_LENGTH = 4096
MAX_STATES = 10_000
MAX_DEPTH = 50

_UNSUPPORTED_SYNTAX = frozendict(
    {
        r"\(\?[=!]": "a lookahead",
        r"\(\?<[=!]": "a lookbehind",
        r"\(\?>": "an atomic group",
        r"\(\?\(": "a conditional group",
        r"\(\?#": "a comment",
        r"\(\?[a-zA-Z]*x": "the verbose flag",
        r"\(\?P=|\\(?![0-7]{3})[1-9]": "a backreference",
        r"\\[bB]": "a word boundary",
    }
)
_FLAGS = re.compile(r"\(\?[a-zA-Z]+\)")
_GROUP = re.compile(r"\((?:\?P<[^>]+>|(\?[a-zA-Z-]*:))?")
_ANCHOR = re.compile(r"(\^|\\A)|\$|\\[Zz]")
_CHARACTER = re.compile(
    r"\[\^?\]?(?:\\.|[^\]\\])*\]"
    r"|\\(?:x..|u.{4}|U.{8}|N\{[^}]*\}|[0-7]{3}|0[0-7]?|.)"
    r"|.",
    re.DOTALL,
)
_REPEAT = re.compile(r"(?:([*+?])|\{(?!\})([0-9]*)(,?)([0-9]*)\})([?+]?)")


class _Characters(NamedTuple):
    ranges: list[tuple[int, int]]


class _Anchor(NamedTuple):
    is_start: bool


class _Repeat(NamedTuple):
    body: _Node
    min_count: int
    max_count: int | None


class _Group(NamedTuple):
    branches: list[list[_Node]]


type _Node = _Characters | _Anchor | _Repeat | _Group


def validate_pattern(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    """Returns the compiled pattern. Raises TypeError or ValueError if it is invalid."""
    source = pattern.pattern if isinstance(pattern, re.Pattern) else pattern
    if not isinstance(source, str):
        raise TypeError(f"pattern must be a str, not {type(source).__name__}")
    if len(source) > MAX_LENGTH:
        raise ValueError(f"pattern has {len(source)} characters; the limit is {MAX_LENGTH}")
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"pattern is not a regular expression: {error}") from None


def build_automaton(pattern: re.Pattern[str], alphabet: str) -> _core.Automaton:
    """Returns an automaton for the lines over `alphabet` that `pattern.fullmatch` accepts."""
    if pattern.flags & re.VERBOSE:
        raise _make_unsupported_error("the verbose flag")
    builder = _AutomatonBuilder()
    end = builder.add_node(_Parser(pattern, alphabet).parse_group([]), 0, True, True)
    return _core.Automaton(
        builder.state_count, np.array(builder.edges, np.uint32).reshape(-1, 4), end
    )


def _make_unsupported_error(syntax: str) -> ValueError:
    return ValueError(f"pattern uses {syntax}, which is not supported")


class _Parser:
    def __init__(self, pattern: re.Pattern[str], alphabet: str) -> None:
        self._source, self._flags, self._position = pattern.pattern, pattern.flags, 0
        self._alphabet = "".join(sorted(set(alphabet) - {"\0"}))
        self._class_cache: dict[str, _Characters] = {}

    def _consume_token(self, syntax: re.Pattern[str]) -> re.Match[str] | None:
        if match := syntax.match(self._source, self._position):
            self._position = match.end()
        return match

    def parse_group(self, scopes: list[str]) -> _Group:
        """Parses up to a closing parenthesis. `scopes` are the enclosing groups' openings."""
        if len(scopes) > MAX_DEPTH:
            raise ValueError(f"pattern nests groups more than {MAX_DEPTH} deep")
        branches: list[list[_Node]] = [[]]
        while (next_char := self._source[self._position : self._position + 1]) not in ("", ")"):
            if next_char == "|":
                branches.append([])
                self._position += 1
            elif not self._consume_token(_FLAGS):
                branches[-1].append(self._parse_repeat(self._parse_item(scopes)))
        self._position += 1
        return _Group(branches)

    def _parse_item(self, scopes: list[str]) -> _Node:
        if self._source[self._position] in "(\\":
            for syntax, name in _UNSUPPORTED_SYNTAX.items():
                if re.compile(syntax).match(self._source, self._position):
                    raise _make_unsupported_error(name)
        if opening := self._consume_token(_GROUP):
            return self.parse_group([*scopes, "(" + (opening[1] or "?:")])
        if anchor := self._consume_token(_ANCHOR):
            return _Anchor(bool(anchor[1]))
        character = self._consume_token(_CHARACTER)
        assert character, "_CHARACTER matches any character"
        return self._match_characters("".join(scopes) + character[0] + ")" * len(scopes))

    def _match_characters(self, source: str) -> _Characters:
        if source not in self._class_cache:
            runs = re.findall(f"(?:{source})+", self._alphabet, self._flags)
            self._class_cache[source] = _Characters([(ord(run[0]), ord(run[-1])) for run in runs])
        return self._class_cache[source]

    def _parse_repeat(self, body: _Node) -> _Node:
        repeat = self._consume_token(_REPEAT)
        if not repeat:
            return body
        sign, min_count, comma, max_count, mode = repeat.groups()
        if mode == "+":
            raise _make_unsupported_error("a possessive quantifier")
        if sign:
            return _Repeat(body, int(sign == "+"), 1 if sign == "?" else None)
        if not comma:
            return _Repeat(body, int(min_count), int(min_count))
        return _Repeat(body, int(min_count or 0), int(max_count) if max_count else None)


class _AutomatonBuilder:
    def __init__(self) -> None:
        self.state_count = 1
        self.edges: list[tuple[int, int, int, int]] = []

    def _add_state(self, *sources: int) -> int:
        """Returns a new state, with an epsilon edge from each of `sources`."""
        if self.state_count == MAX_STATES:
            raise ValueError(
                f"pattern needs more than {MAX_STATES} states; lower its repeat counts"
            )
        self.edges += [(source, 0, 0, self.state_count) for source in sources]
        self.state_count += 1
        return self.state_count - 1

    def add_node(self, node: _Node, start: int, is_first: bool, is_last: bool) -> int:
        """Returns the end state. Like `start`, it has no outgoing character edge yet."""
        match node:
            case _Characters(ranges):
                end = self._add_state()
                self.edges += [(start, low, high, end) for low, high in ranges]
                return end
            case _Anchor(is_start):
                if not (is_first if is_start else is_last):
                    raise _make_unsupported_error("an anchor inside the line")
                return start
            case _Group(branches):
                ends = []
                for branch in branches:
                    end = self._add_state(start)
                    for i, item in enumerate(branch):
                        end = self.add_node(
                            item, end, is_first and i == 0, is_last and i == len(branch) - 1
                        )
                    ends.append(end)
                return self._add_state(*ends)
        body, min_count, max_count = node
        is_first, is_last = is_first and max_count == 1, is_last and max_count == 1
        for _ in range(min_count):
            start = self.add_node(body, start, is_first, is_last)
        if max_count is None:
            loop = self._add_state(start)
            self.edges.append((self.add_node(body, loop, False, False), 0, 0, loop))
            return self._add_state(loop)
        exits = [start]
        for _ in range(max_count - min_count):
            exits.append(self.add_node(body, exits[-1], is_first, is_last))
        return self._add_state(*exits)
