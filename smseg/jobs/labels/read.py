"""Reading labels, with their edits."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from smseg.errors import SmsegError, blame, display_name
from smseg.jobs.labels.options import LabelsOptions
from smseg.labels.editing import Edits, edited
from smseg.labels.formats.base import Recording
from smseg.labels.segments import Row, Tiers
from smseg.labels.spool import (
    Labels,
    Spool,
    fill,
    label_files,
    new_spool,
)


def check_in_seconds(recording: Recording, source: str) -> None:
    """Refuse a recording whose label file gave times of day, where only seconds will do."""
    if recording.clock:
        raise SmsegError(
            f"{display_name(source)}: has times of day; give the recording's start with"
            " --recorded-at"
        )


def check_spool(spool: Spool, options: LabelsOptions) -> None:
    """Name the recordings of a filled spool, and refuse edits that name a label by mistake."""
    spool.name_recordings()
    options.edits.check_labels(spool.labels, options.tiers)


def edited_rows(
    rows: Iterable[Row],
    path: str,
    edits: Edits,
    tiers: Collection[str] | None,
    wanted: Collection[str],
    live: bool = False,
) -> Iterator[Row]:
    """Yield a recording's rows as `edited` does, of the `wanted` tiers or, with none, of all."""
    if wanted:
        needed = {*wanted, *edits.other_tiers}
        rows = (row for row in rows if row.tier in needed)
    with blame(path):
        final = edited(rows, edits, tiers, live)
        yield from (row for row in final if not wanted or row.tier in wanted)


def read_edited(inputs: Sequence[Labels], options: LabelsOptions) -> dict[str, Tiers]:
    """Return each recording's tiers after the edits, in seconds from its start.

    The keys are what a file column would say: the audio's path, or else the label file's.
    """
    found = {}
    with new_spool() as spool:
        fill(spool, label_files(inputs), inputs, options.reading, options.edits.other_tiers)
        check_spool(spool, options)
        for stored in spool.recordings:
            check_in_seconds(stored.recording, stored.source)
            tiers: Tiers = {name: [] for name in stored.tiers}
            rows = spool.rows(stored)
            for row in edited_rows(rows, stored.path, options.edits, spool.labels, options.tiers):
                tiers.setdefault(row.tier, []).append(row.segment)
            found[stored.file] = tiers
    return found
