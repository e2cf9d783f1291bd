"""inaSpeechSegmenter's table, which holds the class and voice tiers in one column."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile, tee

from smseg.errors import Fault
from smseg.labels.filters import tier_of
from smseg.labels.formats import table
from smseg.labels.formats.base import Contents, Entry, Labelling, Lines, Style
from smseg.labels.formats.csv import csv_line
from smseg.labels.formats.escapes import to_cell, to_name_cell
from smseg.labels.options import LabelOptions
from smseg.labels.segments import ALL_TIERS, BUILT_IN_TIERS, DEFAULT_TIER, Row, Segment
from smseg.labels.stretches import Stretches

HEADER = ["labels", "start", "stop"]
VOICE, SPEECH = "voice", "speech"
THEIR_NAMES = {"speech+music": SPEECH, "effect": "noise", "silence": "noEnergy"}
OUR_NAMES = {"male": SPEECH, "female": SPEECH, "noise": "effect", "noEnergy": "silence"}
_CLASS_TIERS = ("", DEFAULT_TIER)
_ROUNDING = 0.0005  # seconds


def needs(tiers: tuple[str, ...]) -> tuple[str, ...]:
    """Return the tiers to be given: between its voices, the table has the other classes."""
    return (DEFAULT_TIER, VOICE) if tiers == (VOICE,) else tiers


def heading(style: Style) -> str:
    """Return the header."""
    names = ["file", *HEADER] if style.with_file else HEADER
    return csv_line([*names, "tier"] if style.names_tiers else names, "\t")


def _renamed(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield rows under ina's names. Talk is held back, to be joined with talk over music."""
    held, original = None, ""
    for tier, segment in rows:
        if tier not in _CLASS_TIERS:
            yield Row(tier, segment)
            continue
        row = Row(tier, segment._replace(label=THEIR_NAMES.get(segment.label, segment.label)))
        is_speech = row.segment.label == SPEECH
        if held and is_speech and held.segment.end == segment.start and original != segment.label:
            row = Row(tier, held.segment._replace(end=segment.end))
        elif held:
            yield held
        held, original = row if is_speech else None, segment.label
        if not is_speech:
            yield row
    if held:
        yield held


def _outside(others: deque[Segment], voice: Segment) -> list[Segment]:
    """Return the parts of a voice that none of `others` covers, and forget those before it."""
    while others and others[0].end <= voice.start:
        others.popleft()
    return Stretches.of(takewhile(lambda s: s.start < voice.end, others)).gaps().clip(voice)


def _voices_in_talk(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows, with no voice over another class: a refined class tier may disagree."""
    others: deque[Segment] = deque()
    voices: deque[Segment] = deque()
    known = 0.0  # how far the classes have come
    for row in rows:
        if row.tier == VOICE:
            voices.append(row.segment)
        else:
            known = row.segment.end
            others += [] if row.segment.label == SPEECH else [row.segment]
        while voices and voices[0].end <= known + _ROUNDING:
            yield from (Row(VOICE, part) for part in _outside(others, voices.popleft()))
        if row.tier != VOICE:
            yield row
    yield from (Row(VOICE, part) for voice in voices for part in _outside(others, voice))


class _VoiceMerger:
    """Puts the voices in the place of the class tier's talk, as the two tiers' rows arrive."""

    def __init__(self) -> None:
        self._classes: deque[Segment] = deque()
        self._voices: deque[Segment] = deque()
        self._written = 0.0  # where the last voice that went out ends

    def merged(self, rows: Iterable[Row]) -> Iterator[Row]:
        known = 0.0
        for tier, segment in rows:
            if tier == VOICE:
                self._voices.append(segment)
                known = segment.end
            else:
                self._classes.append(segment)
            yield from self._settle(known)
        yield from self._settle(float("inf"))
        yield from (Row(VOICE, voice) for voice in self._voices)

    def _settle(self, known: float) -> Iterator[Row]:
        """Yield all that is final once the voices are known up to `known` seconds."""
        while self._classes:
            segment = self._classes[0]
            is_speech = segment.label == SPEECH
            if is_speech and segment.end > known + _ROUNDING:
                return
            self._classes.popleft()
            limit = segment.end if is_speech else segment.start
            while self._voices and self._voices[0].start < limit - _ROUNDING:
                voice = self._voices.popleft()
                yield from self._without_voice(segment.start, voice.start)
                yield Row(VOICE, voice)
                self._written = max(self._written, voice.end)
            if is_speech:
                yield from self._without_voice(segment.start, segment.end)
            else:
                yield Row(DEFAULT_TIER, segment)

    def _without_voice(self, start: float, end: float) -> Iterator[Row]:
        start = max(start, self._written)
        if end > start + _ROUNDING:
            yield Row(DEFAULT_TIER, Segment(start, end, SPEECH))


def write(labelling: Labelling, style: Style) -> Iterator[str]:
    """Yield a line for each row: [file,] label, start, end[, tier]."""
    rows = _renamed(labelling.rows)
    if style.tiers == (VOICE,) and not style.names_tiers:
        rows = _VoiceMerger().merged(_voices_in_talk(rows))
    file = [to_name_cell(labelling.file)] if style.with_file else []
    for tier, (start, end, label, _) in rows:
        fields = [*file, to_cell(label), style.time(start), style.time(end)]
        yield csv_line([*fields, to_cell(tier)] if style.names_tiers else fields, "\t")


def recognises(lines: Lines) -> bool:
    """Return whether the text is a table under ina's header."""
    return {name.lower() for name in table.header_of(lines)}.issuperset(HEADER)


def _translated(
    entries: Iterable[Entry], tiers: tuple[str, ...], with_voices: bool
) -> Iterator[Entry]:
    labels = set()
    for recording, tier, segment in entries:
        if segment is None or tier not in _CLASS_TIERS:
            yield recording, tier, segment
            continue
        ours = segment._replace(label=OUR_NAMES.get(segment.label, segment.label))
        yield recording, DEFAULT_TIER if with_voices else tier, ours
        if with_voices and not tier:
            labels.add(segment.label)
            if segment.label in BUILT_IN_TIERS[VOICE]:
                yield recording, VOICE, segment
    if VOICE in tiers and SPEECH in labels and labels.isdisjoint(BUILT_IN_TIERS[VOICE]):
        raise Fault("has speech, but no female or male, so it holds no voice tier")


def translate(entries: Iterable[Entry], options: LabelOptions) -> Contents:
    """Return ina's labels as classes and, if that tier is asked for, as voices too."""
    entries, ahead = tee(entries)
    first = next((segment.label for _, _, segment in ahead if segment), SPEECH)
    is_asked = not {VOICE, ALL_TIERS}.isdisjoint(options.tiers or options.useful_tiers)
    # The table may hold one of smseg's other tiers instead.
    has_both = is_asked and tier_of(first) in (DEFAULT_TIER, VOICE)
    return Contents(
        _translated(entries, options.tiers, has_both), (DEFAULT_TIER, VOICE) if has_both else ()
    )


def read(lines: Lines, options: LabelOptions) -> Contents:
    """Return the table's segments under smseg's names."""
    found = table.Table(lines, options)
    contents = translate(found.entries(), options)
    return Contents(contents.entries) if found.has_tier_column else contents
