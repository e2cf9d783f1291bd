"""What more input costs, and what long runs survive."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

from measuring import ENVIRONMENT, Rows, compare, once

FILES, BAD_EVERY, KILLS = 3000, 100, 20
TOTALS = "labels {} --clock-from-name %Y%m%d-%H%M --time-zone Europe/Paris --totals --per 1h -f csv"
# A command, and the two inputs to put in it.
GROWING = [
    ("classify -t all {}.wav --max-duration 30 --min-duration 0.5", "1h", "10h"),
    ("classify -t all {}.wav -f frames", "6m", "1h"),
    ("classify {}.wav --changes", "6m", "1h"),
    ("extract {}.wav", "6m", "1h"),
    ("cut {}.wav --drop music --shorten-pauses 0.6 -o cut.wav", "6m", "1h"),
    ("cut {0}.wav {0}.tsv --drop music -o cut.wav", "1h", "10h"),
    ("cut {0}.wav {0}.tsv --keep speech -d grown --force", "1h", "10h"),
    ("cut {0}.wav {0}.tsv --drop music --type edl", "6m", "1h"),
    ("plot -t all {}.wav -o plot.png", "6m", "1h"),
    ("labels {}.tsv -f textgrid", "24h", "240h"),
    ("evaluate {0}.tsv {0}.tsv", "24h", "240h"),
    (TOTALS, "36days", "365days"),
    ("mix speech=1h.wav music=1h.wav -l mix.tsv --length {}", "1h", "10h"),
]


def growth() -> Rows:
    """Yield the cost of each path on an input, and on ten times as much."""
    yield "Command", "N", "CPU s", "MB", "CPU ratio"
    for command, *inputs in GROWING:
        short, long = (once(f"smseg {command.format(name)}", memory=True) for name in inputs)
        yield (
            f"`{command.format('N')}`",
            ", ".join(inputs),
            f"{short.cpu:.2f}, {long.cpu:.2f}",
            f"{short.megabytes:.0f}, {long.megabytes:.0f}",
            long.cpu / short.cpu,
        )


def _outputs(folder: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def _piped(hours: int) -> tuple[str, str]:
    header = "head -c 40 1h.wav; printf '\\xff\\xff\\xff\\xff'"
    feed = f"{header}; for n in $(seq {hours}); do cat 1h.raw; done"
    cost = once("smseg classify -t all -o piped.csv", feed, memory=True)
    end = Path("piped.csv").read_text().splitlines()[-1].split(",")[1]
    return (
        f"{hours} h through a pipe, all tiers",
        f"{cost.cpu:.2f} s CPU, {cost.megabytes:.0f} MB; ends at {end}",
    )


def _many_files() -> tuple[str, str]:
    for folder in ("many", "many-1", "many-2", "killed"):
        shutil.rmtree(folder, ignore_errors=True)
    os.mkdir("many")
    bad = range(0, FILES, BAD_EVERY)
    for n in range(FILES):
        if n in bad:
            Path(f"many/{n}.wav").write_text("junk")
        else:
            os.link(f"short/{n % 1000:04}.wav", f"many/{n}.wav")
    one, two = compare(
        *(f"! smseg classify -j {n} many -d many-{n} 2> log" for n in (1, 2)), times=1
    )
    named = sum(f"many/{n}.wav:" in Path("log").read_text() for n in bad)
    result = f"{len(_outputs('many-2'))} outputs, {named} named"
    return (
        f"{FILES} files, {len(bad)} bad",
        f"{result}; -j 2 is {one.wall / two.wall:.2f} times as fast",
    )


def _kills() -> tuple[str, str]:
    command = ["smseg", "classify", "many", "-d", "killed", "--update"]
    moments, kills = random.Random(0), 0
    for _ in range(KILLS):
        with subprocess.Popen(
            command, env=ENVIRONMENT, stderr=subprocess.DEVNULL, start_new_session=True
        ) as process:
            time.sleep(moments.uniform(0.3, 1))
            os.killpg(process.pid, signal.SIGKILL)
        kills += process.returncode == -signal.SIGKILL
    made = len(_outputs("killed"))
    subprocess.run(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    verdict = "equal to" if _outputs("killed") == _outputs("many-2") else "UNLIKE"
    return (
        f"{kills} kills, then --update",
        f"{made} outputs before it; {verdict} a clean run's after",
    )


def endurance() -> Rows:
    """Yield the outcome of a day-long pipe, a large batch, and a batch that is killed."""
    yield "Trial", "Result"
    yield from map(_piped, (1, 24))
    yield _many_files()
    yield _kills()
