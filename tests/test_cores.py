"""A long file's work is shared with a second process, which changes nothing but the time."""

import os
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, SMSEG, run

import smseg
from smseg.errors import Fault
from smseg.io import processes
from smseg.io.processes import Processes


@pytest.fixture(scope="module", params=["wav", "flac"])
def long_file(request, samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / f"long.{request.param}"
    soundfile.write(path, np.tile(np.column_stack([samples, samples // -3]), (3, 1)), RATE)
    assert path.stat().st_size > processes.LEAST_BYTES / 0.9
    return path


@pytest.fixture
def forks(monkeypatch):
    """The children's ids. Earlier tests may have left threads, which would rule forking out."""
    children, fork = [], os.fork

    def counted():
        children.append(fork())
        return children[-1]

    monkeypatch.setattr(os, "fork", counted)
    monkeypatch.setattr(processes.threading, "active_count", lambda: 1)
    return children


def are_gone(children):
    return bool(children) and not any(Path(f"/proc/{child}").exists() for child in children)


@pytest.mark.parametrize("sets", ["embedding", "mfcc26,flux"])
def test_features_are_the_same_bit_for_bit(long_file, sets, forks):
    alone = smseg.extract(long_file, sets=sets, jobs=1, start=1.5)
    for jobs in (2, 3):
        forks.clear()
        shared = smseg.extract(long_file, sets=sets, jobs=jobs, start=1.5)
        np.testing.assert_array_equal(shared.rows, alone.rows)
        assert shared.end == alone.end == 144
        assert len(forks) == jobs - 1 and are_gone(forks)


@pytest.mark.parametrize("jobs", [2, 3])
def test_damage_that_another_process_meets_reaches_the_caller(long_file, jobs, forks):
    short = Path(f"short{long_file.suffix}")
    short.write_bytes(long_file.read_bytes()[: long_file.stat().st_size * 9 // 10])
    with pytest.warns(smseg.DamageWarning) as alone:
        wanted = smseg.classify(short, jobs=1)
    with pytest.warns(smseg.DamageWarning) as shared:
        assert smseg.classify(short, jobs=jobs) == wanted
    assert [str(w.message) for w in shared] == [str(w.message) for w in alone]
    with pytest.raises(smseg.SmsegError) as refusal:
        smseg.classify(short, jobs=jobs, strict=True)
    assert f"{refusal.value}; using what can be read" == str(alone[0].message)
    assert are_gone(forks)


def test_a_stream_that_is_left_ends_its_process(long_file, forks):
    stream = smseg.classify_stream(long_file, jobs=2)
    assert next(stream).label == "speech"
    del stream
    assert are_gone(forks)


def test_it_goes_on_alone_if_it_cant_fork(long_file, forks, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert smseg.classify(long_file, jobs=2) == smseg.classify(long_file, jobs=1)


def test_items_of_any_size_cross_in_order_with_their_warnings():
    sizes = [0, 5, processes.SLOT_BYTES // 8, processes.SLOT_BYTES // 4 + 1] * processes.SLOTS
    events = []

    def items():
        for size in sizes:
            workers.warn(str(size))
            yield np.arange(size, dtype=np.int32), np.full((3, 2), size, order="F")

    with closing(Processes(2, events.append)) as workers:
        for item in workers.ahead(items()):
            events.append(item)
    assert events[::2] == list(map(str, sizes))
    for size, (first, second) in zip(sizes, events[1::2], strict=True):
        assert np.array_equal(first, np.arange(size)) and second.tolist() == [[size] * 2] * 3


def test_a_killed_process_is_no_end_of_input():
    def items():
        yield 1
        os.kill(os.getpid(), signal.SIGKILL)

    with closing(Processes(2, print)) as workers, pytest.raises(Fault, match="was killed"):
        list(workers.ahead(items()))


def test_a_pipe_that_the_caller_closes_ends_while_a_stream_is_open():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with closing(Processes(2, print)) as workers:
        items = workers.ahead(range(10 * processes.SLOTS))
        assert next(items) == 0
        os.close(writing)
        assert os.read(reading, 1) == b""
        assert list(workers.ahead(items)) == list(range(1, 10 * processes.SLOTS))
    os.close(reading)


def test_the_second_process_goes_when_the_first_is_killed(samples):
    soundfile.write("hour.wav", np.tile(samples, 20), RATE)
    command = [*SMSEG, "classify", "-j2", "-f", "frames", "hour.wav"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        assert Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
        process.kill()
        # The pipes end only once the child has closed them too.
        assert process.communicate(timeout=60)[1] == b""


def test_the_command_prints_the_same_on_any_number_of_cores(long_file):
    outputs = {run("classify", "-t", "all", "-j", jobs, long_file).out for jobs in (1, 2, 3)}
    assert len(outputs) == 1 and "utterance" in outputs.pop()
