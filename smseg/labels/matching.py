"""Telling which recording a name in a label file means."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from smseg.io.paths import is_media, name_recordings, stem
from smseg.labels.formats.base import Recording

_NAMELESS = ("", "-", "stdin")
Parts = tuple[str, ...]


def name_all(recordings: Sequence[Recording]) -> list[str]:
    """Return a name for each recording that no other has. An id is its own name."""
    paths = [recording.path for recording in recordings if not recording.is_id]
    names = dict(zip(paths, name_recordings(paths), strict=True))
    versions = Counter(path for path, _, _, _ in set(recordings))

    def name(recording: Recording) -> str:
        if recording.is_id:
            return recording.path
        settings = recording.selection if versions[recording.path] > 1 else ()
        return names[recording.path] + "".join(f"-{key}{value}" for key, value in settings)

    return list(map(name, recordings))


def _parts(path: str) -> Parts:
    """Return a path's names from the last to the first. Windows and macOS write them their way."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", path))
    return tuple(part for part in reversed(parts) if part not in (".", "..", "")) or ("",)


def _spellings(recording: Recording) -> set[str]:
    return {recording.path} if recording.is_id else {recording.path, stem(recording.path)}


def _may_share_sound(one: Recording, other: Recording) -> bool:
    """Whether the two name no different tracks or channels."""
    chosen = dict(one.selection)
    return all(chosen.get(key, value) == value for key, value in other.selection)


def may_be_same(one: Recording, other: Recording) -> bool:
    """Return whether two names fit one recording, which may have been moved or converted."""
    if not _may_share_sound(one, other):
        return False
    paths = one.path, other.path
    if any(path in _NAMELESS or path.startswith(("/dev/", "/proc/")) for path in paths):
        return True
    if all(map(os.path.isfile, paths)):
        if os.path.samefile(*paths):
            return True
        if os.path.basename(one.path) == os.path.basename(other.path):
            import filecmp

            return filecmp.cmp(*paths)
    bases = [{_parts(name)[0].casefold() for name in _spellings(side)} for side in (one, other)]
    return not bases[0].isdisjoint(bases[1])


class NameIndex:
    """Finds, among many names, those that share most of the end of a recording's path."""

    def __init__(self) -> None:
        # By a path's parts, from the last: the names that have just those, and those that go on.
        self._equal: defaultdict[Parts, list[str]] = defaultdict(list)
        self._longer: defaultdict[Parts, list[str]] = defaultdict(list)
        self._recordings: dict[str, Recording] = {}

    def add(self, name: str, recording: Recording) -> None:
        """Have `name` be found for `recording`, with any suffix."""
        self._recordings[name] = recording
        for parts in map(_parts, _spellings(recording)):
            self._equal[parts].append(name)
            for count in range(1, len(parts)):
                self._longer[parts[:count]].append(name)

    def _candidates(self, wanted: Parts) -> Iterator[list[str]]:
        """Groups of names that fit equally well, the best first."""
        yield self._equal.get(wanted, [])
        yield self._longer.get(wanted, [])
        for count in range(len(wanted) - 1, 0, -1):
            yield self._equal.get(wanted[:count], [])

    def best(self, recording: Recording) -> list[str]:
        """Return the names that fit best: one, unless none does or the path is ambiguous."""
        path = recording.path
        whole = os.path.abspath(path) if os.path.isfile(path) else path
        has_suffix = not recording.is_id or is_media(path)
        for spelling in (whole, stem(whole)) if has_suffix else (whole,):
            for names in self._candidates(_parts(spelling)):
                if fits := [n for n in names if _may_share_sound(self._recordings[n], recording)]:
                    same = [n for n in fits if self._recordings[n].selection == recording.selection]
                    return sorted(same if recording.selection and same else fits)
        return []
