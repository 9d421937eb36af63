"""Replays recorded reviews through the real engine, and prints how they were merged: `FOLDER PANELS`.

Each voter is a function that gives its recorded findings in the prompt's form. No check was recorded, so a
voter who is asked for one is unsure. The engine never sees the labels, and only its JSON is scored.
"""

import asyncio
import json
import random
import re
import sys
import time
from collections import Counter
from itertools import combinations, islice
from pathlib import Path
from statistics import mean

from allheard.core import as_json, connect
from allheard.core.findings.merging import match
from allheard.core.findings.report import Report

_MERGED = 2000


class Replay:
    def __init__(self):
        self.answers = []
        self.raised = self.dropped = 0

    async def voter(self, request):
        if asked := re.findall(r"(F\d+), said to be", request.prompt):
            return "\n".join(f"[{name}: unsure] - No check was recorded." for name in asked)
        answer = self.answers[int(request.model)]
        return (
            answer.rpartition("\n")[2].replace("As recorded", "I said so")
            if request.remedy == "position"
            else answer
        )

    async def review(self, engine, material, voters):
        """A voter is its records and a position. A result is a standing, the record shown, and all."""
        self.answers = [
            "\n\n".join([*map(_in_the_form, findings), f"[POSITION: {position}] - As recorded."])
            for findings, position in voters
        ]
        result = as_json(await engine.review(material, models=[f"replay/{n}" for n in range(len(voters))]))
        left = {seat["name"]: list(voter[0]) for seat, voter in zip(result["experts"], voters, strict=True)}
        merged = []
        for finding in result["findings"]:
            pairs = [(each, _take(left[each["expert"]], each)) for each in finding["reports"]]
            shown = [record for each, record in pairs if record and _said(each) == _said(finding)]
            if records := [record for _, record in pairs if record]:
                merged.append((finding["standing"], (shown or records)[0], records))
        self.raised += sum(len(findings) for findings, _ in voters)
        self.dropped += sum(map(len, left.values()))
        return merged


def _in_the_form(record):
    place = ":".join(str(record[name]) for name in ("path", "line") if record.get(name))
    title, text = (record["title"], record["text"]) if "title" in record else (record["text"], "")
    return f"[FINDING: {record.get('severity', 'major')}] {place} - {title}\n{text}"


def _said(finding):
    return re.sub(r"\W", "", finding.get("title", "") + finding["text"])


def _take(records, report):
    """A record counts as kept only if every word of it is in the report."""
    found = next((each for each in records if _said(each) in _said(report)), None)
    if found:
        records.remove(found)
    return found


async def _martian(replay, engine, pulls, most_panels):
    """Only the text that is shown earns credit, and a repeat counts against it."""
    scores = {"all": [], "agreed": []}
    for tools in islice(combinations(pulls[0]["tools"], 3), most_panels):
        counts = {name: Counter() for name in scores}
        for pull in pulls:
            voters = [(pull["tools"].get(tool, []), "SUPPORT_WITH_CONDITIONS") for tool in tools]
            merged = await replay.review(engine, f"The change in {pull['pull_request']}", voters)
            for name, tally in counts.items():
                found = set()
                for standing, shown, _ in merged:
                    if name in ("all", standing):
                        tally["wrong"] += found >= set(shown["matches"])
                        found.update(shown["matches"])
                tally.update(found=len(found), known=len(pull["known_bugs"]))
        for name, tally in counts.items():
            found, shown, known = tally["found"], tally["found"] + tally["wrong"], tally["known"]
            scores[name].append((found / max(1, shown), found / known, 2 * found / (shown + known)))
    return {name: [*map(mean, zip(*rows, strict=True))] for name, rows in scores.items()}


async def _commits(replay, engine, commits):
    pairs = Counter()
    for commit in commits:
        voters = [(each["findings"], each["position"]) for each in commit["answers"].values()]
        records = [each for findings, _ in voters for each in findings]
        merged = await replay.review(engine, _stand_in_diff(records), voters)
        joined = [one["same"] == other["same"] for *_, each in merged for one, other in combinations(each, 2)]
        across = ((a, b) for one, other in combinations(voters, 2) for a in one[0] for b in other[0])
        pairs.update(
            merged=len(joined), right=sum(joined), same=sum(a["same"] == b["same"] for a, b in across)
        )
    return pairs


def _stand_in_diff(records):
    """The recording has no code, so filler stands at each line that a finding names."""
    lines = {}
    for record in records:
        lines.setdefault(record["path"] or "unnamed", set()).add(record["line"] or 1)
    return "".join(
        f"--- a/{path}\n+++ b/{path}\n" + "".join(f"@@ -{n} +{n} @@\n-old\n+new\n" for n in sorted(numbers))
        for path, numbers in (lines or {"unnamed": {1}}).items()
    )


def _seconds_to_merge(words, voters):
    """Every voter words the same faults anew, with no place to tell them apart."""
    draw = random.Random(voters).sample
    faults = [(draw(words, 15), draw(words, 70)) for _ in range(_MERGED // voters)]
    reports = [
        [Report("major", " ".join(draw(title, 12)), " ".join(draw(text, 60))) for title, text in faults]
        for _ in range(voters)
    ]
    findings, began = [], time.process_time()
    for new in reports:
        for report, index in zip(new, match(findings, new, lambda *_: True), strict=True):
            findings.append([report]) if index is None else findings[index].append(report)
    return time.process_time() - began


async def main(folder, most_panels):
    pulls, commits = (
        [*map(json.loads, Path(folder, name).read_text(encoding="utf-8").splitlines())]
        for name in ("martian.jsonl", "commits.jsonl")
    )
    texts = (
        each["text"]
        for commit in commits
        for voter in commit["answers"].values()
        for each in voter["findings"]
    )
    words, replay = " ".join(texts).split(), Replay()
    figures = {"seconds": {voters: _seconds_to_merge(words, voters) for voters in (2, 5, 10)}}
    async with connect(providers={"replay": replay.voter}) as engine:
        figures["martian"] = await _martian(replay, engine, pulls, int(most_panels))
        figures["pairs"] = await _commits(replay, engine, commits)
    print(json.dumps(figures | {"raised": replay.raised, "dropped": replay.dropped}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
