"""inaSpeechSegmenter without gender: AUDIO in, its own table out."""

import os
import sys
from contextlib import redirect_stdout

os.environ["KERAS_HOME"] = os.path.join(sys.prefix, "keras")
with redirect_stdout(sys.stderr):
    from inaSpeechSegmenter import Segmenter

    segments = Segmenter("smn", detect_gender=False)(sys.argv[1])
for row in [("labels", "start", "stop"), *segments]:
    print(*row, sep="\t")
