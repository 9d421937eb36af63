"""Which reports state the same fault: those that share their telling words and, if both have one, a place.

Either alone joins different faults. Words are weighed by TF-IDF over the review's own reports, so what all
of them talk about counts for little.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from math import hypot, log

from allheard.core.findings.report import SEVERITIES, Report
from allheard.core.patterns import lazy_pattern

_ALIKE = 0.2
"""The mean cosine from which two wordings are one fault."""
_ALIKE_ON_ONE_LINE = 0.25
"""Any two reports on one piece of code share its words, so they need more."""
_ALIKE_NEARBY = 0.4
_NEARBY = 12
"""Voters point at different lines of one fault, such as a check and the use that it guards."""
_MORE_ACROSS_SEVERITIES = 0.1
"""A blocker and a minor are seldom one fault, and a false merge would hide one of them."""
_CHARACTERS_READ = 1500
_POSTINGS_READ = 150
_CANDIDATES = 6

_WORD = lazy_pattern(r"[\u3040-\u9fff\uac00-\ud7af]+|\w+")
_PART = lazy_pattern(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_ENDING = lazy_pattern(r"(?<=\w{3})(?:(?:at)?ions?|ing|ie[sd]|e[sd]?|(?<!s)s|ly|y)$")
_FILLERS = frozenset(
    """a about after all also an and any are as at be because been before both but by can could do does e
    each even for from g had has have here how i if in instead into is it its may might more must no not now
    of on one only or other rather s same should so some still such t than that the their them then there
    these they this those to up use used uses was we were what when where which while will with without
    would you""".split()  # noqa: SIM905
)

_Vector = dict[str, float]


def match(
    findings: Sequence[Sequence[Report]], new: Sequence[Report], may_join: Callable[[int, int], bool]
) -> list[int | None]:
    """Each of one voter's new reports gets the index of the finding that it joins, or None.

    No two of them join one finding. `may_join` gets the indexes of a finding and of a new report, and says
    no where that finding has a report of this voter already.
    """
    joined: list[int | None] = [None] * len(new)
    if not findings or not new:
        return joined
    vector = _weighing([*chain.from_iterable(findings), *new])
    wanted = {word for report in new for word in _words(report)}
    having: dict[str, list[int]] = {word: [] for word in wanted}
    for index, reports in enumerate(findings):
        for word in wanted.intersection(chain.from_iterable(map(_words, reports))):
            having[word].append(index)

    pairs = []
    for at, report in enumerate(new):
        candidates = 0
        for index in _by_rare_words(report, having):
            if (least := _least_likeness(report, findings[index])) is None or not may_join(index, at):
                continue
            likeness = sum(_cosine(vector(report), vector(each)) for each in findings[index])
            if (margin := likeness / len(findings[index]) - least) >= 0:
                pairs.append((-margin, at, index))
            if (candidates := candidates + 1) == _CANDIDATES:
                break
    taken = set()
    for _, at, index in sorted(pairs):
        if joined[at] is None and index not in taken:
            joined[at] = index
            taken.add(index)
    return joined


def best(reports: Sequence[Report]) -> Report:
    """The report that states the fault best: located, gravest, and closest to what the others say."""
    return reports[0] if len(reports) == 1 else reports[_best_of(tuple(reports))]


@lru_cache(maxsize=2048)
def _best_of(reports: tuple[Report, ...]) -> int:
    vector = _weighing(list(reports))

    def merit(at: int) -> tuple[bool, int, float, int]:
        report = reports[at]
        closeness = round(sum(_cosine(vector(report), vector(other)) for other in reports), 6)
        return report.located, -SEVERITIES.index(report.severity), closeness, len(report.title + report.text)

    return max(range(len(reports)), key=merit)


def says_nothing_new(report: Report, earlier: Iterable[Report]) -> bool:
    """Nearly every telling word of its title is in the earlier reports. Likeness misses one new word."""
    claimed, known = (
        _words(Report(report.severity, report.title)),
        {word for each in earlier for word in _words(each)},
    )
    return len(claimed.keys() - known) * 5 <= len(claimed)


def _by_rare_words(report: Report, having: dict[str, list[int]]) -> list[int]:
    """The findings worth comparing, the likeliest first. Common words are left out, which keeps it linear."""
    shared: Counter[int] = Counter()
    read = 0
    for indexes in sorted((having[word] for word in _words(report)), key=len):
        if read and read + len(indexes) > _POSTINGS_READ:
            break
        shared.update(indexes)
        read += len(indexes)
    return sorted(shared, key=shared.__getitem__, reverse=True)


def _least_likeness(report: Report, others: Sequence[Report]) -> float | None:
    """How alike their words must be, given their places. None where they are about different places."""
    gaps = [gap for other in others if (gap := _gap(report, other)) is not None]
    if gaps and min(gaps) > _NEARBY:
        return None
    least = _ALIKE if not gaps else _ALIKE_NEARBY if min(gaps) else _ALIKE_ON_ONE_LINE
    far_apart = all({report.severity, other.severity} == {"blocker", "minor"} for other in others)
    return least + _MORE_ACROSS_SEVERITIES * far_apart


def _gap(one: Report, other: Report) -> float | None:
    """The lines between two places. None where one of them is not known."""
    if one.path and other.path and one.path != other.path:
        shorter, longer = sorted((one.path, other.path), key=len)
        if (one.located and other.located) or not longer.endswith(f"/{shorter}"):
            return float("inf")
    if one.line is None or other.line is None:
        return None
    return max(one.line - (other.end_line or other.line), other.line - (one.end_line or one.line), 0)


def _weighing(reports: list[Report]) -> Callable[[Report], _Vector]:
    frequency = Counter(chain.from_iterable(map(_words, reports)))
    rarity = cache(lambda times: 1 + log((1 + len(reports)) / (1 + times)))

    @cache
    def vector(report: Report) -> _Vector:
        weights = {word: weight * rarity(frequency[word]) for word, weight in _words(report).items()}
        length = hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    return vector


def _cosine(one: _Vector, other: _Vector) -> float:
    return sum([one[word] * other[word] for word in one.keys() & other.keys()])


@lru_cache(maxsize=4096)
def _words(report: Report) -> _Vector:
    """The title counts double. The quotation is left out, since two faults in one line share it."""
    text = f"{report.title} {report.title} {report.text[:_CHARACTERS_READ]}"
    counts = Counter(chain.from_iterable(map(_stems, _WORD.findall(text))))
    return {word: 1 + log(times) for word, times in counts.items()} or {report.title: 1}


@lru_cache(maxsize=16384)
def _stems(word: str) -> tuple[str, ...]:
    """An identifier gives itself and its parts, and a script without spaces gives its pairs of characters."""
    if word[0] >= "\u3040":
        return tuple(word[at : at + 2] for at in range(max(1, len(word) - 1)))
    parts = [part.casefold() for part in _PART.findall(word)]
    stems = tuple(_ENDING.sub("", part) for part in parts if part not in _FILLERS)
    return (*stems, word.casefold()) if len(parts) > 1 else stems
