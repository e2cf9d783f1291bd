"""The benchmark's inputs, made in the current folder from labelled programmes. Needs ffmpeg."""

from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from measuring import shell

RATE = 16000
CODECS = ("wav", "flac", "mp3", "m4a")
FFMPEG = "ffmpeg -nostdin -v error -y"


def write_labels(path: str, rows: list[tuple[float, float, str]], hours: int) -> None:
    lines = (
        f"{a + 3600 * n:.3f}\t{b + 3600 * n:.3f}\t{c}\n" for n in range(hours) for a, b, c in rows
    )
    Path(path).write_text("".join(lines))


def prepare(programmes: Path) -> None:
    if Path("prepared").exists():
        return
    sounds, rows, start = [], [], 0.0
    for reference in cycle(sorted(programmes.glob("*.tsv"))):
        if start >= 3600:
            break
        (audio,) = (path for path in programmes.glob(f"{reference.stem}.*") if path != reference)
        shell(f"{FFMPEG} -i '{audio}' -ac 1 -ar {RATE} part.wav")
        sounds.append(soundfile.read("part.wav", dtype="int16")[0])
        for line in reference.read_text().splitlines():
            begins, ends, label = line.split("\t")
            if start + float(begins) < 3600:
                rows.append((start + float(begins), min(start + float(ends), 3600), label))
        start += len(sounds[-1]) / RATE
    hour = np.concatenate(sounds)[: 3600 * RATE]
    soundfile.write("1h.wav", hour, RATE)
    soundfile.write("10s.wav", hour[: 10 * RATE], RATE)
    hour.tofile("1h.raw")
    Path("short").mkdir(exist_ok=True)
    shell(f"{FFMPEG} -stream_loop 9 -i 1h.wav -c copy 10h.wav")
    shell(f"{FFMPEG} -i 10h.wav -t 10000 -c copy 10000s.wav")
    shell(f"{FFMPEG} -i 10000s.wav -f segment -segment_time 10 -c copy short/%04d.wav")
    shell(f"{FFMPEG} -i 1h.wav -ar 44100 -af 'pan=stereo|c0=c0|c1=0.8*c0' stereo.wav")
    for codec, options in (
        ("flac", ""),
        ("mp3", "-compression_level 9"),
        ("m4a", "-aac_coder fast"),
    ):
        shell(f"{FFMPEG} -i stereo.wav {options} stereo.{codec}")
    for hours in (1, 10, 24):
        write_labels(f"{hours}h.tsv", rows, hours)
    Path("prepared").touch()
