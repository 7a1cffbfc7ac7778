"""The file of a user's answers, with one JSON object per line, and their assignment to words."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

lazy from rapidfuzz import fuzz, process

from ..errors import OcrError
from ..file_locks import lock_file

_ENTRY_START = b'{"word": "'
# Similarities of contexts, from 0 to 100. An answer follows its word after an edit of the context
# from the first, and prevents the automatic filling of a word from the second.
_MIN_SAME_WORD_SIMILARITY, _MIN_POSSIBLE_WORD_SIMILARITY = 80, 55


class WordContext(NamedTuple):
    """Identifies a word with gaps. The field names are the log's JSON keys."""

    word: str
    left: str
    right: str

    def join_sides(self) -> str:
        return f"{self.left}\n{self.right}"


class Rank(NamedTuple):
    """The position of a word among the document's words that equal it in some respect."""

    position: int
    total: int


class LoggedAnswer(NamedTuple):
    line_number: int
    context: WordContext
    answer: str
    # Both are absent from the logs of ocrfast 0.1.
    word_rank: Rank | None  # Among the words with the same visible characters and gaps.
    context_rank: Rank | None  # Among those that also have the same context.


@dataclass
class RestoredAnswers:
    """The keys and elements are indices of words."""

    answers: dict[int, str] = field(default_factory=dict)
    withheld: set[int] = field(default_factory=set)  # An unassigned answer may belong to these.
    warnings: list[str] = field(default_factory=list)


class AnswerLog:
    """The log of a document whose words with gaps have `contexts`."""

    def __init__(self, path: Path, contexts: Sequence[WordContext]) -> None:
        self._path, self._contexts = path, contexts
        self._indices_by_word: dict[str, list[int]] = defaultdict(list)
        self._indices_by_context: dict[WordContext, list[int]] = defaultdict(list)
        for index, context in enumerate(contexts):
            self._indices_by_word[context.word].append(index)
            self._indices_by_context[context].append(index)

    def append_answer(self, index: int, answer: str) -> None:
        """Appends durably, on a line of its own even if the last write was cut short."""
        context = self._contexts[index]
        same_word, same_context = (
            self._indices_by_word[context.word],
            self._indices_by_context[context],
        )
        entry = context._asdict() | {
            "answer": answer,
            "word_rank": Rank(same_word.index(index), len(same_word)),
            "context_rank": Rank(same_context.index(index), len(same_context)),
        }
        line = json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        with lock_file(self._path), self._path.open("ab+") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
            file.flush()
            os.fsync(file.fileno())

    def restore_answers(self) -> RestoredAnswers:
        """Assigns each logged answer to its word. A later answer overrides an earlier one."""
        restored, unassigned = RestoredAnswers(), []
        for entry in self._read_entries(restored.warnings):
            if indices := self._find_words(entry):
                restored.answers |= dict.fromkeys(indices, entry.answer)
            else:
                unassigned.append(entry)
        for entry in unassigned:
            candidates = self._find_possible_words(entry)
            unanswered = set(candidates) - restored.answers.keys()
            restored.withheld |= unanswered
            if unanswered or not candidates:
                consequence = "; similar words are left for review" if unanswered else ""
                restored.warnings.append(
                    f"{self._path}:{entry.line_number}: the answer {entry.answer!r} is not "
                    f"applied, because {entry.context.word} or its context has changed"
                    + consequence
                )
        return restored

    def _find_words(self, entry: LoggedAnswer) -> list[int]:
        """Returns the words that `entry` certainly belongs to."""
        same_context = self._indices_by_context.get(entry.context, [])
        if same_context and not entry.context_rank:
            return same_context
        if entry.context_rank and entry.context_rank.total == len(same_context):
            return [same_context[entry.context_rank.position]]
        same_word = self._indices_by_word.get(entry.context.word, [])
        if entry.word_rank and entry.word_rank.total == len(same_word):
            index = same_word[entry.word_rank.position]
            similarity = fuzz.ratio(entry.context.join_sides(), self._contexts[index].join_sides())
            if similarity >= _MIN_SAME_WORD_SIMILARITY:
                return [index]
        return []

    def _find_possible_words(self, entry: LoggedAnswer) -> list[int]:
        if same_context := self._indices_by_context.get(entry.context):
            return same_context
        same_word = self._indices_by_word.get(entry.context.word, [])
        if len(same_word) == 1 and entry.word_rank in (None, Rank(0, 1)):
            return same_word
        best = process.extractOne(
            entry.context.join_sides(),
            [self._contexts[index].join_sides() for index in same_word],
            scorer=fuzz.ratio,
            score_cutoff=_MIN_POSSIBLE_WORD_SIMILARITY,
        )
        return self._indices_by_context[self._contexts[same_word[best[2]]]] if best else []

    def _read_entries(self, warnings: list[str]) -> list[LoggedAnswer]:
        content = self._path.read_bytes() if self._path.exists() else b""
        entries = []
        for line_number, line in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
            # After a power failure, a file may end in null bytes.
            if not (line := line.strip(b"\0 \t")):
                continue
            try:
                entries.append(_parse_entry(line_number, line))
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                is_truncated = isinstance(error, json.JSONDecodeError | UnicodeError) and (
                    line.startswith(_ENTRY_START) or _ENTRY_START.startswith(line)
                )
                if not is_truncated:
                    message = f"{self._path}: line {line_number} is not an answer ({error!r})"
                    raise OcrError(message) from None
                warnings.append(f"{self._path}:{line_number}: skipping an incomplete answer")
        return entries


def is_answer_log(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_ENTRY_START)) == _ENTRY_START


def _parse_entry(line_number: int, line: bytes) -> LoggedAnswer:
    entry = json.loads(line.decode())

    def parse_rank(key: str) -> Rank | None:
        if key not in entry:
            return None
        rank = Rank(*map(int, entry[key]))
        if not 0 <= rank.position < rank.total:
            raise ValueError(f"{key} must be an index and a larger count, not {entry[key]}")
        return rank

    context = WordContext._make(str(entry[name]) for name in WordContext._fields)
    ranks = parse_rank("word_rank"), parse_rank("context_rank")
    return LoggedAnswer(line_number, context, str(entry["answer"]), *ranks)
