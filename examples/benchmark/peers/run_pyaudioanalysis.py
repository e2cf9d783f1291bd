"""pyAudioAnalysis's four-class SVM: AUDIO in, labels out."""

import os
import sys
from contextlib import redirect_stdout

from pyAudioAnalysis import audioSegmentation

NAMES = {"other": "effect"}
model = os.path.join(os.path.dirname(audioSegmentation.__file__), "data/models/svm_rbf_4class")
with redirect_stdout(sys.stderr):
    labels, classes, *_ = audioSegmentation.mid_term_file_classification(
        sys.argv[1], model, "svm_rbf"
    )
for second, label in enumerate(labels):
    name = classes[int(label)]
    print(second, second + 1, NAMES.get(name, name), sep="\t")
