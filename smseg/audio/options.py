"""The choices in reading audio. The command line needs them without numpy."""

from dataclasses import dataclass

from smseg.errors import OptionError, check_number

LOWEST_RATE, HIGHEST_RATE = 1000, 1_536_000  # Hz
MOST_CHANNELS = 256

# Raw encodings by FFmpeg's names, with their bytes per sample.
ENCODINGS = {
    **{
        f"{kind}{order}": int(kind[1:]) // 8
        for kind in ("s16", "s24", "s32", "f32", "f64")
        for order in ("le", "be")
    },
    **dict.fromkeys(("u8", "s8", "alaw", "mulaw"), 1),
}


@dataclass(frozen=True)
class Raw:
    """The layout of samples without a header. Its text is RATE,CHANNELS,ENCODING."""

    rate: int
    channels: int = 1
    encoding: str = "s16le"

    def __post_init__(self) -> None:
        check_number("a raw sample rate", self.rate, LOWEST_RATE, HIGHEST_RATE, whole=True)
        check_number("a raw channel count", self.channels, 1, MOST_CHANNELS, whole=True)
        if self.encoding not in ENCODINGS:
            raise OptionError(f"a raw encoding must be one of {', '.join(ENCODINGS)}")

    @classmethod
    def parse(cls, text: str) -> Raw:
        """Return the layout that `text`, such as 16000,1,s16le, describes."""
        try:
            rate, channels, encoding = text.lower().split(",")
            return cls(int(rate), int(channels), encoding.strip())
        except ValueError:
            raise OptionError(
                f"write a raw layout like 16000,1,s16le, with one of {', '.join(ENCODINGS)}"
            ) from None

    def __str__(self) -> str:
        return f"{self.rate},{self.channels},{self.encoding}"


@dataclass(frozen=True)
class ReadOptions:
    """Which part of a recording to read. Channels and tracks count from 1; times are seconds."""

    channel: int | None = None
    track: int | None = None
    start: float = 0.0
    end: float | None = None
    raw: Raw | None = None
    strict: bool = False  # damage is an error, not a warning

    def __post_init__(self) -> None:
        for name, number in (("channel", self.channel), ("track", self.track)):
            if number is not None:
                check_number(name, number, 1, whole=True)
        check_number("start", self.start, 0)
        if self.end is not None:
            check_number("end", self.end, 0)
            if self.end <= self.start:
                raise OptionError("the start must be before the end")
        if self.raw is not None and not isinstance(self.raw, Raw):
            raise OptionError(f"raw must be a layout such as 16000,1,s16le, not {self.raw!r}")

    def selection(self) -> dict[str, str]:
        """Return the track, channel and raw layout that are set, as their options are typed."""
        chosen = {"track": self.track, "channel": self.channel, "raw": self.raw}
        return {name: str(value) for name, value in chosen.items() if value is not None}
