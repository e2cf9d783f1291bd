"""Silero VAD's batched path: AUDIO in, labels out."""

import sys

import soundfile
import torch
from silero_vad import get_speech_timestamps_sequence, load_silero_vad

samples, rate = soundfile.read(sys.argv[1], dtype="float32")
model = load_silero_vad(onnx=True, sequence=True)
for span in get_speech_timestamps_sequence(torch.from_numpy(samples), model):
    print(span["start"] / rate, span["end"] / rate, "speech", sep="\t")
