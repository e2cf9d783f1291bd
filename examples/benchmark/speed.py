"""The cost of the main jobs, against the peers and against FFmpeg."""

from collections.abc import Iterator

from inputs import FFMPEG
from measuring import Rows, compare, once, peer, reference

ALL = "smseg classify -t all"
PYTHON = "python -c 'import smseg, sys; {}'"
CLEAN_TALK = "--keep utterance --within speech --bridge 0.75 --pad 0.2 --min-duration 2"


def peers() -> Rows:
    """Yield the cost of an hour of 16 kHz WAV."""
    yield "1 h of 16 kHz WAV", "CPU s", "wall s", "MB", "CPU against smseg's"
    fast = {
        "smseg, all tiers": ALL,
        "smseg, all tiers, -j 1": f"{ALL} -j 1",
        "smseg, class": "smseg classify",
        "smseg, activity": "smseg classify -t activity",
        "Silero VAD, batched": peer("silero"),
    }
    slow = {"pyAudioAnalysis": peer("pyaudioanalysis"), "inaSpeechSegmenter": peer("ina")}
    commands = [f"{command} hour/1h.wav 2> log" for command in fast.values()]
    costs = [
        cost._replace(megabytes=once(command, memory=True).megabytes)
        for command, cost in zip(commands, compare(*commands, times=5), strict=True)
    ]
    costs += [once(f"{command} hour/1h.wav 2> log", memory=True) for command in slow.values()]
    for name, cost in zip(fast | slow, costs, strict=True):
        yield name, cost.cpu, cost.wall, round(cost.megabytes), cost.cpu / costs[0].cpu


def _against(name: str, ours: str, floor: str, *theirs: str, times: int = 3) -> tuple[object, ...]:
    own, *others = compare(ours, *theirs, times=times)
    total = sum(cost.cpu for cost in others)
    return name, own.cpu, floor, total, own.cpu / total


def floors() -> Rows:
    """Yield the CPU time of all tiers against the least that the job could take."""
    yield "CPU time of", "s", "against", "s", "ratio"
    imports = "python -c 'import numpy, soundfile, click'"
    yield _against(
        "10 s of WAV", f"{ALL} 10s.wav", "importing numpy, soundfile and click", imports, times=15
    )
    plain = f"{ALL} 1h.wav"
    yield _against("1 h of WAV", plain, "reading it and its FFTs", f"{reference('floor')} 1h.wav")
    for codec in ("mp3", "m4a", "flac", "wav"):
        name, decoding = f"stereo.{codec}", f"{FFMPEG} -i stereo.{codec} -f null -"
        floor = "the 16 kHz run, and ffmpeg's decoding"
        yield _against(f"1 h of 44.1 kHz stereo {codec}", f"{ALL} {name}", floor, plain, decoding)
    yield _against("10 min of 1080p video", f"{ALL} long.mp4", "its audio track", f"{ALL} long.m4a")
    many, one = f"{ALL} short -d short-all --force", f"{ALL} 10000s.wav"
    yield _against("1,000 files of 10 s", many, "the same audio as one file", one, times=1)


def cores() -> Rows:
    """Yield the wall time on two cores against one."""
    yield "Wall time, all tiers", "-j 1, s", "-j 2, s", "ratio", "-j 2, MB"
    for name, arguments, feed, times in [
        *((f"`{file}`", file, "", 3) for file in ("1h.wav", "stereo.mp3", "stereo.m4a")),
        *((f"`{file}`, piped", "-", f"cat {file}", 1) for file in ("1h.wav", "stereo.mp3")),
        ("1,000 files of 10 s", "short -d short-all --force", "", 1),
    ]:
        runs = [(f"{ALL} -j {n} {arguments}", feed) for n in (1, 2)]
        one, two = compare(*runs, times=times)
        megabytes = round(once(*runs[1], memory=True).megabytes)
        yield name, one.wall, two.wall, two.wall / one.wall, megabytes


def cutting() -> Rows:
    """Yield `cut` against ffmpeg with the same encoder and settings, on the same stretches."""
    yield "CPU time of", "s", "against", "s", "ratio"
    # Both keep 8 s of every 10.
    sound, picture = (
        "-af 'aselect=lt(mod(t\\,10)\\,8),asetpts=N/SR/TB'",
        "select=lt(mod(t\\,10)\\,8)",
    )
    for source, settings in {
        "10m.mp3": "-c:a libmp3lame -b:a 128k",
        "long.m4a": "-c:a aac -b:a 128k",
        "short.mp4": f"-vf '{picture},setpts=N/FRAME_RATE/TB' -c:v libx264 -crf 18 -b:a 128k",
    }.items():
        kind, labels = source[-3:], "20s.tsv" if source == "short.mp4" else "10m.tsv"
        ours = f"smseg cut {source} {labels} --keep speech -o ours.{kind}"
        theirs = f"{FFMPEG} -i {source} {sound} {settings} theirs.{kind}"
        yield _against(f"`cut {source}`", ours, "ffmpeg", theirs, times=1)
    clips, labels = (
        f"smseg cut short {CLEAN_TALK} -d clips --force",
        "smseg classify short -d out --force",
    )
    yield _against("`cut -d`, 1,000 files", clips, "`classify -d`", labels, times=1)


def _ways(name: str) -> Iterator[tuple[str, str, str, str, str]]:
    """Each job as a command on a file, on a pipe and in a batch, and in Python."""
    audio, labels = f"{name}.wav", f"{name}.tsv"
    for job, options, call in [
        ("classify", "-t all", 'classify(sys.argv[1], tier="all", jobs=1)'),
        ("extract", "", 'extract(sys.argv[1], jobs=1).save("f.npz")'),
        ("cut", "--drop effect", 'cut(sys.argv[1], "cut.wav", drop="effect", jobs=1)'),
    ]:
        command, output = (
            f"smseg {job} -j 1 {options}",
            {"extract": "-o f.npz", "cut": "-o cut.wav"}.get(job, ""),
        )
        python = PYTHON.format(f"smseg.{call}")
        yield job, audio, f"{command} {output}", f"{command} -d {job}-out --force", python
    python = PYTHON.format('smseg.write_labels(sys.argv[1], "l.csv")')
    yield (
        "labels",
        labels,
        "smseg labels -o l.csv",
        "smseg labels -f csv -d labels-out --force",
        python,
    )


def interfaces() -> Rows:
    """Yield each job's CPU time through a pipe, a batch and Python, against that on a file."""
    yield "One core", "input", "file, CPU s", "pipe", "batch", "Python"
    for name, times in (("10s", 7), ("1h", 1)):
        for job, path, command, batch, python in _ways(name):
            pipe = f"{command} -", f"cat {path}"
            file, *others = compare(
                f"{command} {path}", pipe, f"{batch} {path}", f"{python} {path}", times=times
            )
            yield job, path, file.cpu, *(cost.cpu / file.cpu for cost in others)
