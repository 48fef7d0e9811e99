"""What the reader keeps of the words between formulas."""

from collections import deque

from workings.verify.documents.source.passages import BREAK, CITES, Passage, Placement

LEAD_WORDS, TRAIL_WORDS, MAX_WORDS = 30, 12, 400


class Prose:
    """The words since the last formula."""

    def __init__(self) -> None:
        self._lead: deque[str] = deque(maxlen=LEAD_WORDS)
        self._sentence: deque[str] = deque(maxlen=LEAD_WORDS)
        self._words: list[str] = []
        self._last: Passage | None = None

    def add(self, word: str) -> None:
        """Take a word, a digit or a mark of punctuation."""
        words = self._words
        if word.isdigit() and words and words[-1].isdigit():
            words[-1] += word
        elif word != BREAK or words[-1:] != [BREAK]:
            words.append(word)
        if word.isalpha() or word in ".:;":
            lead, last = self._lead, self._last
            goes_on = len(lead) < TRAIL_WORDS and ("." not in lead if lead else not word.istitle())
            if goes_on and last and len(last.trail) == len(lead):
                last.trail += (word.lower(),)
            lead.append(word.lower())
            self._sentence.append(word.lower())

    def cite(self, label: str) -> None:
        """Take a reference."""
        self._words.append(CITES + label)

    def reach(self, passage: Passage | None) -> None:
        """Hand the words to the passages on both sides of them. None is the end of the document."""
        if self._last:
            self._last.after = tuple(self._words[:MAX_WORDS])
        if passage:
            passage.lead, passage.before = tuple(self._lead), tuple(self._words[-MAX_WORDS:])
            passage.sentence = self._since_the_stop()
        if passage and passage.kind is Placement.INLINE:
            self._sentence.append("_")
        else:
            self._sentence.clear()
        self._lead.clear()
        self._words, self._last = [], passage

    def _since_the_stop(self) -> tuple[str, ...]:
        """The words since the last formula, and those of their first sentence that came before it."""
        words = list(self._sentence)
        earlier = words[: len(words) - len(self._lead)] if "." not in self._lead else []
        start = max((place + 1 for place, word in enumerate(earlier) if word == "."), default=0)
        return (*earlier[start:], *self._lead)
