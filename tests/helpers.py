import os
import subprocess
import sys
from pathlib import Path

import av
import numpy as np

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "examples/demo/show.opus"
DEMO_LABELS = DEMO.with_suffix(".tsv")
SMSEG = [sys.executable, "-m", "smseg"]
RATE = 16000
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def run(*arguments, stdin=b"", status=0, **options):
    """Run smseg; `.out` and `.err` are its text."""
    command = [*SMSEG, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    done.out, done.err = (s.decode(errors="surrogateescape") for s in (done.stdout, done.stderr))
    assert done.returncode == status, done.err
    return done


def refused(*arguments, status=1, **options):
    """The one line of a run that fails and prints nothing else."""
    done = run(*arguments, status=status, **options)
    assert not done.stdout
    assert done.err.startswith("smseg: ") and done.err.count("\n") == 1, done.err
    return done.err


def shell(line, **options):
    command = ["bash", "-eo", "pipefail", "-c", line]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        **options,
    )
    assert done.returncode == 0, done.stderr
    return done


def rows(text):
    fields = (line.split("\t") for line in text.splitlines())
    return [(float(start), float(end), label) for start, end, label, *_ in fields]


def agreement(segments, others):
    """The share of the first's time on which both agree; speech+music counts as speech."""

    def label_at(found, time):
        return next((s[2].split("+")[0] for s in found if time < s[1]), "")

    times = np.arange(segments[0][0], segments[-1][1], 0.1)
    return np.mean([label_at(segments, t) == label_at(others, t) for t in times])


def encode(path, codec, *tracks, rate=RATE, layout="mono", tags=None, **options):
    """Write 16 kHz mono int16 `tracks` with PyAV alone."""
    with av.open(str(path), "w", **options) as container:
        container.metadata.update(tags or {})
        streams = [container.add_stream(codec, rate, layout=layout) for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].copy(), "s16", "mono")
            frame.rate, frame.pts = RATE, 0
            container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    return Path(path)
