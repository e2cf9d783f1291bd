import pytest
import soundfile
from helpers import DEMO, DEMO_LABELS, RATE
from hypothesis import HealthCheck, settings

import smseg

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def samples():
    sound, rate = soundfile.read(DEMO, dtype="int16")
    assert rate == RATE
    return sound


@pytest.fixture(scope="session")
def show(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "show.wav"
    soundfile.write(path, samples, RATE)
    return path


@pytest.fixture(scope="session")
def clean(show):
    return smseg.classify(show)


@pytest.fixture(scope="session")
def bands(show):
    """Quick, labelled features to train on."""
    return smseg.extract(show, sets="bands46", labels=DEMO_LABELS)
