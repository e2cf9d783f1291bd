"""One of paper 2's feature sets with librosa: SET AUDIO."""

import sys

import librosa
import numpy as np

name, (samples, rate) = sys.argv[1], librosa.load(sys.argv[2])
framing = {"hop_length": 512, "center": False}
magnitudes = np.abs(librosa.stft(samples, n_fft=512, **framing))
mel = librosa.feature.melspectrogram(S=magnitudes**2, n_mels=23, fmin=64, htk=True)
tracks = librosa.power_to_db(mel)
if name != "bands46":
    tracks = librosa.feature.mfcc(S=tracks, n_mfcc=13)[
        slice(13) if name == "mfcc26" else slice(1, 6)
    ]
if name == "timbre19":
    steps = np.diff(librosa.util.normalize(magnitudes, norm=2), prepend=0)
    tracks = np.vstack(
        [
            tracks,
            librosa.feature.spectral_centroid(S=magnitudes),
            librosa.feature.spectral_rolloff(S=magnitudes),
            np.square(steps).sum(0),
            librosa.feature.zero_crossing_rate(samples, frame_length=512, **framing),
            librosa.feature.rms(y=samples, frame_length=512, **framing),
        ]
    )
seconds = librosa.util.frame(tracks, frame_length=43, hop_length=43)
print(np.vstack([seconds.mean(1), seconds.var(1)]).shape)
