"""sed_eval on 10 ms cells and on events: REFERENCES ESTIMATES, two folders."""

import sys
from pathlib import Path

import sed_eval

CLASSES = ["speech", "music", "speech+music", "effect", "silence"]
cells = sed_eval.sound_event.SegmentBasedMetrics(CLASSES, time_resolution=0.01)
events = sed_eval.sound_event.EventBasedMetrics(CLASSES, t_collar=0.5, percentage_of_length=0.0)


def load(path):
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return [
        {"onset": float(a), "offset": float(b), "event_label": c, "filename": "x"}
        for a, b, c in rows
    ]


for reference in sorted(Path(sys.argv[1]).glob("*.tsv")):
    pair = load(reference), load(Path(sys.argv[2], reference.name))
    cells.evaluate(*pair)
    events.evaluate(*pair)
print(cells.results_class_wise_metrics()["effect"]["f_measure"]["f_measure"])
