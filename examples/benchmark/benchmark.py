"""Time every path, beside the peers. Each section prints a Markdown table."""

import os
import platform
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import click
from inputs import CODECS, FFMPEG, prepare
from measuring import ENVIRONMENT, ONE_THREAD, compare, once, peer, reference, shell

import smseg
from smseg.features import FEATURE_SETS

Rows = Iterator[tuple[object, ...]]
API = "python -c 'import smseg, sys; smseg.classify(sys.argv[1], jobs=1)'"


def peers() -> Rows:
    yield "1 h of 16 kHz WAV", "CPU s", "wall s", "MB", "CPU against smseg's", "speech F", "music F"
    fast = {
        "smseg": "smseg classify",
        "smseg -j 1": "smseg classify -j 1",
        "Silero VAD, batched": peer("silero"),
    }
    slow = {"pyAudioAnalysis": peer("pyaudioanalysis"), "inaSpeechSegmenter": peer("ina")}
    commands = [
        f"{command} 1h.wav > labels{n}.tsv 2> log"
        for n, command in enumerate((fast | slow).values())
    ]
    costs = compare(*commands[: len(fast)], times=5) + compare(*commands[len(fast) :], times=1)
    for n, (name, cost) in enumerate(zip(fast | slow, costs, strict=True)):
        classes = smseg.evaluate("1h.tsv", f"labels{n}.tsv")["classes"]
        yield (
            name,
            *cost[:2],
            round(cost.megabytes),
            cost.cpu / costs[0].cpu,
            *(100 * classes[c]["f"] or "" for c in ("speech", "music")),
        )


def interfaces() -> Rows:
    yield "One core", "file", "pipe: CPU against the file's", "Python: the same"
    for name, times in (("10s", 15), ("1h", 5), ("10h", 1)):
        command = "smseg classify -j 1"
        file, pipe, api = compare(
            f"{command} {name}.wav", (command, f"cat {name}.wav"), f"{API} {name}.wav", times=times
        )
        yield name, file, pipe.cpu / file.cpu, api.cpu / file.cpu


def floors() -> Rows:
    yield "CPU time of", "s", "against", "s", "ratio"
    ours, theirs = compare(
        "smseg classify 10s.wav", "python -c 'import numpy, soundfile, click'", times=21
    )
    yield (
        "10 s of WAV",
        ours.cpu,
        "importing numpy, soundfile and click",
        theirs.cpu,
        ours.cpu / theirs.cpu,
    )
    plain, floor = compare("smseg classify -j 1 1h.wav", f"{reference('floor')} 1h.wav")
    yield (
        "1 h of 16 kHz WAV",
        plain.cpu,
        "reading it and taking its FFTs",
        floor.cpu,
        plain.cpu / floor.cpu,
    )
    for codec in CODECS:
        ours, decoding = compare(
            f"smseg classify -j 1 stereo.{codec}",
            f"{FFMPEG} -i stereo.{codec} -ac 1 -ar 16000 -f null -",
        )
        both = plain.cpu + decoding.cpu
        yield (
            f"1 h of 44.1 kHz stereo {codec}",
            ours.cpu,
            "the 16 kHz run and ffmpeg's decoding",
            both,
            ours.cpu / both,
        )
    many, one = compare("smseg classify -j 1 short -d short-out", "smseg classify -j 1 10000s.wav")
    yield "1,000 files of 10 s", many.cpu, "the same audio as one file", one.cpu, many.cpu / one.cpu


def cores() -> Rows:
    yield "Wall time", "-j 1, s", "-j 2, s", "ratio"
    for arguments in ("1h.wav", "stereo.mp3", "short -d short-out"):
        one, two = compare(*(f"smseg classify -j {n} {arguments}" for n in (1, 2)))
        yield f"classify {arguments}", one.wall, two.wall, two.wall / one.wall


def features() -> Rows:
    yield "extract -s, 1 h", "CPU s", "MB", "against Silero", "against librosa"
    silero = once(f"{peer('silero')} 1h.wav")
    shell(f"{peer('references', 'librosa')} timbre19 10s.wav > log")  # it compiles on first use
    for name in (*FEATURE_SETS, "hzcrr,lster,flux,lsp-distance", "entropy,dynamism"):
        ours = once(f"smseg extract -j 1 -s {name} 1h.wav")
        is_paper_2 = name in FEATURE_SETS and FEATURE_SETS[name].rate == 22050
        theirs = is_paper_2 and once(f"{ONE_THREAD} {peer('references', 'librosa')} {name} 1h.wav")
        yield (
            name,
            ours.cpu,
            round(ours.megabytes),
            ours.cpu / silero.cpu,
            ours.cpu / theirs.cpu if theirs else "",
        )


def training() -> Rows:
    yield "train", "CPU s", "against", "CPU s", "ratio"
    extracting, ours = compare(
        "smseg extract -j 1 10h.wav -l 10h.tsv -o f.npz", "smseg train f.npz", times=1
    )
    yield (
        "linear, 10 h",
        ours.cpu,
        "extracting its features",
        extracting.cpu,
        ours.cpu / extracting.cpu,
    )
    shell("smseg extract -s bands46 1h.wav -l 1h.tsv -o f.npz")
    for kind in ("knn", "gmm", "hmm", "dnn"):
        ours, theirs = compare(
            f"smseg train -k {kind} f.npz", f"{reference('sklearn')} {kind} f.npz"
        )
        yield (
            f"{kind}, 1 h of bands46",
            ours.cpu,
            "scikit-learn's fit",
            theirs.cpu,
            ours.cpu / theirs.cpu,
        )


def scoring() -> Rows:
    yield "evaluate", "CPU s", "sed_eval", "times as fast"
    shell(
        "smseg classify short -d short-out && smseg classify --smoothing 0.2 short -d short-other"
    )
    shell("smseg labels 24h.tsv -d day && smseg labels --shift 0.3 24h.tsv -d day-other")
    for name, folders in (("1,000 files", "short-out short-other"), ("24 h", "day day-other")):
        (ours,), theirs = (
            compare(f"smseg evaluate {folders}"),
            once(f"{peer('references', 'sed_eval')} {folders} 2> log"),
        )
        yield name, ours.cpu, theirs.cpu, theirs.cpu / ours.cpu


def growth() -> Rows:
    yield "Command", "1 h", "10 h", "CPU ratio"
    for command in (
        "classify -j 1 {}.wav -f frames",
        "classify -j 1 {}.wav --max-duration 30 --min-duration 2",
        "extract -j 1 {}.wav",
        "cut {0}.wav {0}.tsv --drop music -o cut.wav",
        "plot {0}.wav {0}.tsv -o {0}.png",
        "labels {}.tsv -f textgrid",
        "mix speech=1h.wav music=1h.wav -l mix.tsv --length {}",
    ):
        short, long = (once(f"smseg {command.format(length)}") for length in ("1h", "10h"))
        yield f"`{command.format('N')}`", short, long, long.cpu / short.cpu


def outputs(folder: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def endurance() -> Rows:
    yield "Trial", "Result"
    for hours in (1, 24):
        header = "head -c 40 1h.wav; printf '\\xff\\xff\\xff\\xff'"
        cost = once(
            "smseg classify -o piped.tsv", f"{header}; for n in $(seq {hours}); do cat 1h.raw; done"
        )
        yield (
            f"{hours} h through a pipe",
            f"{cost}; ends at {Path('piped.tsv').read_text().split()[-2]}",
        )
    for folder in ("many", "many-out", "killed"):
        shutil.rmtree(folder, ignore_errors=True)
    os.mkdir("many")
    for n in range(10000):
        Path(f"many/{n}.wav").write_text("junk") if n % 100 == 0 else os.link(
            f"short/{n % 1000:04}.wav", f"many/{n}.wav"
        )
    one, two = compare(
        *(f"! smseg classify -j {n} many -d many-out 2> log" for n in (1, 2)), times=1
    )
    speed_up = f"-j 2 is {one.wall / two.wall:.2f} times as fast"
    named = sum(f"many/{n}.wav:" in Path("log").read_text() for n in range(0, 10000, 100))
    yield (
        "10,000 files, 100 bad",
        f"{len(outputs('many-out'))} outputs, {named} named; {speed_up}",
    )
    command, moments, kills = (
        ["smseg", "classify", "many", "-d", "killed", "--update"],
        random.Random(0),
        0,
    )
    for _ in range(50):
        with subprocess.Popen(
            command, env=ENVIRONMENT, stderr=subprocess.DEVNULL, start_new_session=True
        ) as process:
            time.sleep(moments.uniform(0.3, 1.5))
            os.killpg(process.pid, signal.SIGKILL)
        kills += process.returncode == -signal.SIGKILL
    made = len(outputs("killed"))
    subprocess.run(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    same = outputs("killed") == outputs("many-out")
    yield (
        f"{kills} kills, then --update",
        f"{made} outputs before it; {'equal to' if same else 'UNLIKE'} a clean run's after",
    )


SECTIONS = {
    s.__name__: s
    for s in (peers, interfaces, floors, cores, features, training, scoring, growth, endurance)
}


@click.command()
@click.argument("programmes", type=Path)
@click.argument("build", type=Path)
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
def main(programmes: Path, build: Path, sections: tuple[str, ...]) -> None:
    """PROGRAMMES holds recordings, each with its reference labels in a .tsv beside it."""
    programmes = programmes.resolve()
    os.chdir(build)
    prepare(programmes)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in sections or SECTIONS:
        print()
        for number, row in enumerate(SECTIONS[name]()):
            print(
                "|",
                " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row),
                "|",
                flush=True,
            )
            if not number:
                print("|" + "---|" * len(row))


if __name__ == "__main__":
    main()
