"""What a file says about its sound: tags, covers and chapters."""

import base64
import os
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer, OutputContainer

from smseg.audio.demux import is_picture
from smseg.audio.writing.types import FileType
from smseg.io.text import guess_encoding

# These describe the source's bytes or length, and would be wrong in a cut.
STALE_TAGS = re.compile(
    r"encoder|duration|tlen|tsse|itunsmpb|major_brand|minor_version|compatible_brands|handler_name"
    r"|vendor_id|time_reference|timecode|cuesheet|bps|number_of_.*|_statistics.*|chapter\d.*",
    re.IGNORECASE,
)
MEDIA_TYPES = {"mjpeg": "image/jpeg", "png": "image/png", "bmp": "image/bmp", "gif": "image/gif"}
FRONT_COVER = "Cover (front)"
# FFmpeg's names for what a picture shows, in the order in which ID3 and FLAC number them.
PICTURE_ROLES = (
    *("Other", "32x32 pixels 'file icon'", "Other file icon", FRONT_COVER, "Cover (back)"),
    *("Leaflet page", "Media (e.g. label side of CD)", "Lead artist/lead performer/soloist"),
    *("Artist/performer", "Conductor", "Band/Orchestra", "Composer", "Lyricist/text writer"),
    *("Recording Location", "During recording", "During performance"),
    *("Movie/video screen capture", "A bright coloured fish", "Illustration"),
    *("Band/artist logotype", "Publisher/Studio logotype"),
)
# A Broadcast WAV's fields, by the names under which FFmpeg reads them, but doesn't write them.
BROADCAST_FIELDS = {
    "comment": "description",
    "encoded_by": "originator",
    "date": "origination_date",
    "creation_time": "origination_time",
}
MILLISECOND = Fraction(1, 1000)
RIFF_HEADER = 8  # bytes: its name, and the size of the rest
LARGEST_RIFF = (1 << 32) - 1


class Cover(NamedTuple):
    """A still picture, as stored."""

    codec: str
    width: int
    height: int
    data: bytes
    role: str = FRONT_COVER
    title: str = ""


class Chapter(NamedTuple):
    """Times are in seconds."""

    start: float
    end: float
    tags: dict[str, str]


class Tags(NamedTuple):
    """All that is said about a recording."""

    text: Mapping[str, str] = {}
    language: str = ""  # of the sound
    covers: tuple[Cover, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    time_of_day: float | None = None  # of a Broadcast WAV's first sample, in seconds

    def starting_at(self, start: float, chapters: tuple[Chapter, ...]) -> Tags:
        """Return the tags of a cut that begins `start` seconds in, and has these chapters."""
        time_of_day = None if self.time_of_day is None else self.time_of_day + start
        return self._replace(chapters=chapters, time_of_day=time_of_day)


def _readable(tags: Mapping[str, str]) -> dict[str, str]:
    """Return tags as true text. PyAV hands on the bytes that aren't UTF-8 as surrogates."""
    stored = {
        key: value.encode(errors="surrogateescape")
        for key, value in tags.items()
        if key.isprintable() and not STALE_TAGS.fullmatch(key)
    }
    readable = {key: tags[key] for key in stored}
    foreign = [key for key, data in stored.items() if data.decode(errors="replace") != tags[key]]
    if foreign:  # one tag is too short to tell its encoding by, so they are judged together
        encoding = guess_encoding(b" ".join(stored[key] for key in foreign)) or "utf-8"
        readable.update((key, stored[key].decode(encoding, "replace")) for key in foreign)
    return readable


def _read_covers(container: InputContainer) -> tuple[Cover, ...]:
    stills = [stream for stream in container.streams.video if not is_picture(stream)]
    covers = []
    with suppress(av.FFmpegError):
        # FFmpeg gives one packet for each of them before anything else.
        for _, packet in zip(stills, container.demux(tuple(stills)), strict=False):
            assert packet.stream
            image, said = packet.stream.codec_context, _readable(packet.stream.metadata)
            if image and image.name in MEDIA_TYPES and image.width and packet.size:
                role = said["comment"] if said.get("comment") in PICTURE_ROLES else FRONT_COVER
                title = said.get("title", "")
                covers.append(
                    Cover(image.name, image.width, image.height, bytes(packet), role, title)
                )
    return tuple(covers)


def read_tags(container: InputContainer, stream: av.AudioStream, zero: float) -> Tags:
    """Return the tags of a file that was just opened. Chapters count from `zero`, in seconds."""
    # Ogg keeps a file's tags on its stream. Elsewhere a stream's title names only that track.
    text = stream.metadata if container.format.name == "ogg" else container.metadata
    chapters = tuple(
        Chapter(
            float(chapter["start"] * chapter["time_base"]) - zero,
            float(chapter["end"] * chapter["time_base"]) - zero,
            _readable(chapter.get("metadata", {})),
        )
        for chapter in container.chapters()
    )
    tags = Tags(_readable(text), stream.language or "", _read_covers(container), chapters)
    if container.format.name == "wav" and text.get("time_reference", "").isdecimal():
        return tags._replace(time_of_day=int(text["time_reference"]) / stream.codec_context.rate)
    return tags


def _picture_comment(cover: Cover) -> str:
    """Return a FLAC picture block in base64, which is how Ogg holds a cover."""

    def counted(data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + data

    block = (
        struct.pack(">I", PICTURE_ROLES.index(cover.role))
        + counted(MEDIA_TYPES[cover.codec].encode())
        + counted(cover.title.encode())
        + struct.pack(">4I", cover.width, cover.height, 0, 0)
        + counted(cover.data)
    )
    return base64.b64encode(block).decode()


def _chapter_comments(chapters: tuple[Chapter, ...]) -> dict[str, str]:
    """Return chapters as Vorbis comments, which FFmpeg reads from FLAC but doesn't write there."""
    comments = {}
    for number, chapter in enumerate(chapters):
        minutes, milliseconds = divmod(round(chapter.start * 1000), 60_000)
        key = f"CHAPTER{number:03}"
        comments[key] = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        comments[f"{key}NAME"] = chapter.tags.get("title", "")
    return comments


def _write_chapters(container: OutputContainer, chapters: tuple[Chapter, ...]) -> None:
    if container.format.name in ("flac", "ogg", "opus"):
        container.metadata.update(_chapter_comments(chapters))
        return
    container.set_chapters(
        [
            {
                "id": number,
                "start": round(start / MILLISECOND),
                "end": round(end / MILLISECOND),
                "time_base": MILLISECOND,
                "metadata": said,
            }
            for number, (start, end, said) in enumerate(chapters, 1)
        ]
    )


def _riff_chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def append_markers(wav: BinaryIO, chapters: tuple[Chapter, ...], rate: int) -> None:
    """Add chapters to a finished WAV as cue points, which FFmpeg reads but doesn't write."""
    points, names = [struct.pack("<I", len(chapters))], [b"adtl"]
    for number, (start, _, said) in enumerate(chapters, 1):
        sample = min(round(start * rate), LARGEST_RIFF)
        points.append(struct.pack("<II4s8xI", number, sample, b"data", sample))
        title = said.get("title", "").encode()
        names.append(_riff_chunk(b"labl", struct.pack("<I", number) + title + b"\0"))
    chunks = _riff_chunk(b"cue ", b"".join(points)) + _riff_chunk(b"LIST", b"".join(names))
    size = wav.seek(0, os.SEEK_END) + len(chunks) - RIFF_HEADER
    if size <= LARGEST_RIFF:
        wav.write(chunks)
        wav.seek(RIFF_HEADER // 2)
        wav.write(struct.pack("<I", size))
        wav.seek(0, os.SEEK_END)


def _write_broadcast_fields(container: OutputContainer, time_reference: int) -> None:
    said = container.metadata
    said.update({field: said[key] for key, field in BROADCAST_FIELDS.items() if key in said})
    said["time_reference"] = str(time_reference)
    container.container_options["write_bext"] = "1"


def _cover_packet(container: OutputContainer, cover: Cover) -> av.Packet[Any]:
    stream = container.add_mux_stream(cover.codec, width=cover.width, height=cover.height)
    stream.disposition = av.stream.Disposition.attached_pic
    stream.metadata.update(comment=cover.role, title=cover.title)
    packet: av.Packet[Any] = av.Packet(cover.data)
    packet.stream, packet.pts, packet.time_base = stream, 0, MILLISECOND
    return packet


def write_tags(
    container: OutputContainer, sound: av.AudioStream, kind: FileType, tags: Tags
) -> None:
    """Tag a file that has all its other streams, and no packets yet."""
    container.metadata.update(tags.text)
    if kind.muxer == "wav" and tags.time_of_day is not None:
        _write_broadcast_fields(container, round(tags.time_of_day * sound.codec_context.rate))
    if tags.language:
        sound.metadata["language"] = tags.language
    _write_chapters(container, tags.chapters)
    covers = sorted(tags.covers, key=lambda cover: cover.role != FRONT_COVER)
    if kind.covers == "comment" and covers:
        container.metadata["METADATA_BLOCK_PICTURE"] = _picture_comment(covers[0])
    elif kind.covers == "attachment":
        for number, cover in enumerate(covers):
            media_type = MEDIA_TYPES[cover.codec]
            name = f"cover{number or ''}.{media_type.removeprefix('image/').replace('jpeg', 'jpg')}"
            container.add_attachment(name, media_type, cover.data)
    elif kind.covers == "stream":
        if kind.muxer == "mp4":
            covers = [cover for cover in covers if cover.codec != "gif"]
        container.mux([_cover_packet(container, cover) for cover in covers])
