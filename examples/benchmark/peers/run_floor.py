"""The least that the main job could do: read AUDIO, and take the same FFTs."""

import sys

import numpy as np
import soundfile

window = np.hanning(512).astype(np.float32)
for block in soundfile.blocks(sys.argv[1], 256 * 320 + 192, 192, dtype="int16", fill_value=0):
    frames = np.lib.stride_tricks.sliding_window_view(block.astype(np.float32), 512)[::320]
    np.fft.rfft(frames * window, norm="forward")
