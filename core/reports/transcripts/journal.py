"""A record as the events that the discussion would have had here."""

from collections.abc import Iterator
from functools import partial
from hashlib import sha256

from msgspec.structs import replace

from allheard.core.changes.change import LeftOut
from allheard.core.discussion import events as e
from allheard.core.discussion.fold import fold
from allheard.core.discussion.outcome import Answer, Limitation
from allheard.core.discussion.prompting.roles import find_role
from allheard.core.discussion.replies.positions import closing_marker
from allheard.core.discussion.setup import HUMAN, IMPORTED, Expert, Seat, Setup, Text
from allheard.core.discussion.verdict import verdict_of
from allheard.core.findings.finding import Carried
from allheard.core.limits import MB, PANEL_SEATS, QUESTION_BYTES
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Policy
from allheard.core.redact import Redactor
from allheard.core.reports.transcripts.filing import masked_report
from allheard.core.reports.transcripts.judging import judge, with_choice
from allheard.core.reports.transcripts.record import (
    OF_A_VOTE,
    BadTranscript,
    Member,
    NamedSource,
    Transcript,
    Turn,
)
from allheard.core.text import count, one_line

_UNRECORDED = Fault("stopped", "The file holds no answer.")


def events_of(record: Transcript, redactor: Redactor, now: float) -> list[e.Event]:
    """Every key is masked. The id in `Started` is still empty."""
    _check(record)
    events = _Retelling(record, redactor, now).events()
    try:
        verdict = verdict_of(discussion := fold(events))
        if not all(turn.filing.mentions <= discussion.findings.keys() for turn in record.turns):
            raise LookupError
    except LookupError:
        raise BadTranscript("speaks of a finding that none of its answers raises. Export it again.") from None
    if discussion.findings and verdict.decision == "approved" and record.claimed not in (None, "approved"):
        raise BadTranscript("was not approved, but lacks what held the approval back. Export it again.")
    waiting = [task.key for task in discussion.tasks.values() if task.standing == "open"]
    return [*events, *(e.Escalated(now, key) for key in waiting), e.VerdictGiven(now, verdict)]


def fingerprint(record: Transcript, events: list[e.Event]) -> str:
    """It is equal for two copies of a discussion, however they were saved and whatever stands around them."""
    digest = sha256(repr(record.started).encode())
    words: list[str]
    for event in events:
        match event:
            case e.Started():
                words = [event.setup.question]
            case e.Answered():
                words = [event.task, event.answer.position or "", event.answer.text]
            case e.AttemptFailed():
                words = [event.task, event.fault.detail, event.partial or ""]
            case _:
                continue
        for each in words:
            digest.update(b"".join(each.encode().split()) + b"\0")
    return f"import:{digest.hexdigest()}"


def _check(record: Transcript) -> None:
    names = [member.name for member in record.members]
    if len(names) > PANEL_SEATS:
        raise BadTranscript(f"has {len(names)} experts, which is over the limit of {PANEL_SEATS} on a panel.")
    if len(set(names)) < len(names):
        raise BadTranscript("seats one expert twice. Each expert has one vote.")
    if stranger := next((turn.expert for turn in record.turns if turn.expert not in names), None):
        raise BadTranscript(f"has a turn by {stranger!r}, who is not among its experts.")
    if record.mode == "ask" and len(record.question.encode()) > QUESTION_BYTES:
        raise BadTranscript(f"has a question that is over the limit of {QUESTION_BYTES // MB} MB.")


class _Retelling:
    def __init__(self, record: Transcript, redactor: Redactor, now: float) -> None:
        self.record, self.redactor, self.masked = record, redactor, 0
        self.at = now - record.seconds if record.started is None else min(max(0, record.started), now)
        self.experts = {member.name: self._expert(member) for member in record.members}
        if len({expert.name for expert in self.experts.values()}) < len(self.experts):
            raise BadTranscript("has experts whose names cannot be told apart. Rename one.")
        self.options = tuple(dict.fromkeys(self._line(option) for option in record.options))
        self.lead = record.members[0].name if record.mode == "ask" else None
        self.notes = [Limitation(each.code, self._line(each.message, 2000)) for each in record.limitations]
        self.to_carry: dict[str, list[str]] = {}

    def events(self) -> list[e.Event]:
        record, at = self.record, self.at
        question = self._text(record.question) or Text("(The file names no question.)")
        seats = tuple(Seat(expert, from_settings=True) for expert in self.experts.values())
        roles = tuple(self._line(role) for role in record.rules.critical_roles[:100])
        rules = replace(record.rules, name=self._line(record.rules.name), critical_roles=roles)
        title = self._line(record.title, 160) or one_line(question.lstrip("# \n").partition("\n")[0], 160)
        setup = Setup(question, seats, rules, record.mode, title, record.strict)
        left_out = (
            LeftOut(self._line(file.path, 500), self._line(file.why), file.unread) for file in record.left_out
        )
        setup = replace(setup, left_out=tuple(left_out), accept_unread=record.unread_accepted)
        setup = replace(setup, options=self.options)
        setup = replace(setup, unseen=record.unseen, background=self._text(record.background or "") or None)
        setup = replace(
            setup, answers_objections=record.answers_objections, about=self._text(record.about) or None
        )
        events: list[e.Event] = [
            e.Started(at, "", replace(setup, origin="import", claimed=record.claimed), Policy())
        ]
        events += map(self._source, record.sources)
        if carried := tuple(map(self._carried, record.carried)):
            events.append(e.FindingsCarried(at, carried, max(each.number for each in carried)))
        notes = sorted(record.notes, key=lambda note: note.round)
        later: list[tuple[int, int, list[e.Event]]] = []
        for serial, turn in enumerate(self._turns(), 1):
            while notes and notes[0].round <= turn.round:
                events.append(e.NoteAdded(at, self._text(notes.pop(0).text)))
            opened, *course = self._task(turn, serial)
            events.append(opened)
            if record.mode == "review":  # A finding is weighed against the whole panel, as the answers came.
                later += [
                    (-1, serial, self._early_blockers(turn, opened)),
                    (turn.filing.order, serial, course),
                ]
            else:
                events += course
        events += (event for *_, course in sorted(later) for event in course)
        events += (e.FindingRuled(at, r.number, r.choice, self._line(r.reason, 4000)) for r in record.rulings)
        events += (e.NoteAdded(at, self._text(note.text)) for note in notes)
        events += (e.Continued(at, number, may_start_round=False) for number in record.continued)
        events += [e.Ended(at)] * record.ended
        if record.decision:
            events.append(e.Decided(at, record.decision.choice, self._line(record.decision.reason, 4000)))
        if any(source.characters and source.text is None for source in record.sources):
            self._note("The export names its sources but does not hold their text.")
        if record.started is None:
            self._note("The file has no date, so this is the date of the import.")
        if self.masked:
            self._note(f"Masked on import: {count(self.masked, 'key')}.")
        events += (e.LimitationNoted(at, limitation) for limitation in self.notes)
        return [*events, e.Stopped(at + record.seconds, "finished")]

    def _source(self, source: NamedSource) -> e.SourceAdded:
        name, text = self._line(source.name), None
        if source.text is not None:
            text = self._text(source.text, strip=False)  # Citations count its lines.
        elif source.characters is None:
            self._note(f"S{source.number} ({name}) could not be read.")
        return e.SourceAdded(self.at, source.number, source.kind, name, text)

    def _carried(self, old: Carried) -> Carried:
        report = masked_report(old.report, partial(self._text, strip=False))
        expert, model, reason = self._line(old.expert), self._line(old.model), self._line(old.reason, 4000)
        return Carried(old.number, expert, model, report, old.past, reason)

    def _turns(self) -> list[Turn]:
        """Each round's lead comes first. A seat that a round lacks is a gap in it, like any failed turn."""
        turns = list(self.record.turns)
        rounds: dict[int, dict[str, Turn]] = {}
        for turn in turns:
            if turn.purpose == "turn":
                rounds.setdefault(turn.round, {})[turn.expert] = turn
        for number, held in rounds.items():
            lead_failed_alone = list(held) == [self.lead] and isinstance(
                self._judge(held[self.lead or ""]), Fault
            )
            absent = (
                [] if lead_failed_alone else [each for each in self.record.members if each.name not in held]
            )
            turns += [Turn(number, member.name, member.model, None) for member in absent]
        return sorted(turns, key=lambda turn: (turn.round, turn.purpose != "turn", turn.expert != self.lead))

    def _task(self, turn: Turn, serial: int) -> Iterator[e.Event]:
        at, expert, model = self.at, self.experts[turn.expert], self._line(turn.model)
        key = f"{turn.round}.{expert.name}" + ("" if turn.purpose == "turn" else f".{turn.purpose}-i{serial}")
        text = self._text(turn.text or "")
        outcome = self._judge(turn, text)
        missed = (
            self.to_carry.pop(turn.expert, [])
            if isinstance(outcome, Answer) and turn.purpose == "turn"
            else []
        )
        question = self._text(turn.question or "") or None
        filing, purpose = turn.filing, turn.purpose
        kind = (
            e.kind_of_turn(self.lead, turn.expert)
            if purpose == "turn"
            else "review_part"
            if purpose == "part"
            else purpose
        )
        yield e.TaskOpened(
            at, key, kind, turn.round, expert.name, "user", question,
            subject=filing.subject and self._line(filing.subject), carries=tuple(missed),
            parent=f"{turn.round}.{expert.name}" if purpose in OF_A_VOTE else None,
            part=filing.part, findings=filing.asked, blockers=filing.asked_as_blockers,
        )  # fmt: skip
        if isinstance(outcome, Answer):
            yield from self._answered(turn, key, filing.added_to(outcome, partial(self._text, strip=False)))
            return
        arrived = text if outcome.kind == "unclear" and text else self._text(turn.partial or "")
        yield e.AttemptStarted(at, key, e.Step(), model, Text(), ())
        yield e.AttemptFailed(at, key, 1, self._stored(outcome), arrived or None, turn.usage)
        if turn.skip_reason is not None:
            yield e.Skipped(at, key, self._line(turn.skip_reason, 2000))
        elif turn.recovered_in == "next_round":
            self.to_carry.setdefault(turn.expert, []).append(key)

    def _early_blockers(self, turn: Turn, opened: e.Event) -> list[e.Event]:
        assert isinstance(opened, e.TaskOpened)
        model, masked = self._line(turn.model), partial(self._text, strip=False)
        return [
            e.BlockersFiled(self.at, opened.task, model, (masked_report(report, masked),), (number,))
            for number, report in turn.filing.early_blockers
        ]

    def _answered(self, turn: Turn, key: str, answer: Answer) -> Iterator[e.Event]:
        at, expert, model = self.at, self.experts[turn.expert], self._line(turn.model)
        if turn.fault:
            yield e.AttemptStarted(at, key, e.Step(), expert.model.removeprefix(f"{IMPORTED}/"), Text(), ())
            yield e.AttemptFailed(at, key, 1, self._stored(turn.fault))
        if turn.by_hand:
            yield e.Answered(at, key, answer)
            return
        stand_in = replace(expert, model=f"{IMPORTED}/{model}") if turn.by_stand_in else None
        yield e.AttemptStarted(
            at, key, e.Step(turn.recovered_in or "first", stand_in=stand_in), model, Text(), ()
        )
        yield e.Answered(at, key, answer, 2 if turn.fault else 1, turn.usage)
        marker = closing_marker(answer.text) if answer.position == "PROPOSAL" else None
        if marker and marker.position != "PROPOSAL":
            self._note(
                f"In round {turn.round} the lead gave {marker.position}. Its text is read as the proposal."
            )

    def _judge(self, turn: Turn, masked: str | None = None) -> Answer | Fault:
        if turn.text is None:
            return turn.fault or _UNRECORDED
        is_lead = turn.purpose == "turn" and turn.expert == self.lead
        outcome = judge(turn, turn.text.strip() if masked is None else masked, is_lead, self.at)
        if isinstance(outcome, Fault) or not (turn.purpose == "choice" or (is_lead and self.options)):
            return outcome
        return with_choice(outcome, self.options, is_lead)

    def _stored(self, fault: Fault) -> Fault:
        """Its waits and reset times are long past."""
        code = Policy().settle(Fault(fault.kind, code=fault.code), self.at).code
        return Fault(fault.kind, self.redactor.error(fault.detail), code)

    def _expert(self, member: Member) -> Expert:
        role, model = self._line(member.role, 60) or "expert", self._line(member.model)
        known = find_role(role)
        usual = Text(known.prompt if known else f"You are an expert in the role of {role}.")
        prompt = self._text(member.prompt) or usual
        seated = model if model == HUMAN else f"{IMPORTED}/{model.removeprefix(f'{IMPORTED}/')}"
        return Expert(self._line(member.name).replace(".", "-") or "expert", role, prompt, seated)

    def _note(self, message: str) -> None:
        self.notes.append(Limitation(None, message))

    def _text(self, text: str, *, strip: bool = True) -> Text:
        text, masked = self.redactor.content(text.strip() if strip else text) if text else ("", 0)
        self.masked += masked
        return Text(text)

    def _line(self, text: str, width: int = 200) -> str:
        return one_line(self._text(text), width)
