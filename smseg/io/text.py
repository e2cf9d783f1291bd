"""Lines of text from a file or a pipe, as they arrive."""

import codecs
import io
from collections.abc import Iterator

from smseg.errors import Fault, OptionError
from smseg.io.source import Source

BLOCK_BYTES = 1 << 18
LONGEST_LINE_BYTES = 1 << 24
LONGEST_LOOK_AHEAD_BYTES = 1 << 22


def check_encoding(name: str) -> None:
    """Raise OptionError unless `name` is a text encoding."""
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise OptionError(f"{name!r} isn't an encoding, such as utf-8 or cp1252") from None


def is_live(source: Source) -> bool:
    """Return whether a pipe, once it has begun, pauses or goes on for long before it ends."""
    if source.is_file or not source.peek(1):
        return False
    ahead, has_ended = bytearray(), False
    while not (has_ended or len(ahead) > LONGEST_LOOK_AHEAD_BYTES or source.pauses()):
        ahead += (data := source.read(BLOCK_BYTES))
        has_ended = not data
    source.unread(bytes(ahead))
    return not has_ended


def _blocks(source: Source) -> Iterator[bytes]:
    """Yield what has arrived, up to its last line break, so that no letter is cut in two."""
    rest = b""
    while data := source.read(BLOCK_BYTES):
        rest += data
        if end := max(rest.rfind(b"\n"), rest.rfind(b"\r")) + 1:
            yield rest[:end]
            rest = rest[end:]
        elif len(rest) > LONGEST_LINE_BYTES:
            raise Fault(f"isn't text, or has a line of over {LONGEST_LINE_BYTES >> 20} MB")
    yield rest


def guess_encoding(block: bytes) -> str | None:
    """Return the likeliest encoding of bytes that aren't all ASCII, or None if they aren't text."""
    import chardet

    # Columns of numbers say nothing about the encoding, and would drown the few words that do.
    words = dict.fromkeys(word for word in block.split() if not word.isascii())
    sample = b" ".join(words) + b"\n"
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"]


def _texts(source: Source, encoding: str | None) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    try:
        for block in _blocks(source):
            if not encoding and not block.isascii():
                encoding = guess_encoding(block)
                decoder = codecs.getincrementaldecoder(encoding or "ascii")()
            yield decoder.decode(block)
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        kind = f"{encoding} text" if encoding else "text"
        raise Fault(f"isn't {kind}; if it is in another encoding, give --encoding") from None


def read_lines(source: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield lines without their endings. Without `encoding`, it is guessed."""
    endings = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for text in _texts(source, encoding):
        if "\0" in text:
            raise Fault("isn't text; if it is UTF-16, give --encoding utf-16-le")
        # Files joined by cat have a byte order mark each.
        text = (rest + endings.decode(text)).removeprefix("\ufeff").replace("\n\ufeff", "\n")
        *lines, rest = text.split("\n")
        yield from lines
    if rest:
        yield rest
