"""Scores as text: a table to read, or JSON."""

import json
from collections.abc import Mapping
from typing import Any

from smseg.labels.evaluation import Report, row_shares

_SUMMARY_TEXTS = {
    "error": "error {}%",
    "speech_f": "speech F {}",
    "music_f": "music F {}",
    "change_f": "change F {}",
    "silence": "silence {}%",
    "unlabelled": "unlabelled {}%",
}


def _percent(ratio: float | None) -> str:
    return "-" if ratio is None else f"{100 * ratio:.2f}"


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others, strict=True)])
        for row in rows
    ]


def _headline(report: Report) -> list[str]:
    count = report["recordings"]
    recordings = "1 recording" if count == 1 else f"{count} recordings"
    figures = [
        _SUMMARY_TEXTS[name].format(_percent(ratio))
        for name, ratio in report["summary"].items()
        if ratio is not None
    ]
    accuracy = _percent(report["accuracy"])
    first = f"accuracy {accuracy}% of {report['seconds']:.1f} s in {recordings}"
    return [first, ", ".join(figures)] if figures else [first]


def _confusion(report: Report) -> list[str]:
    shares = zip(report["confusion"], row_shares(report), strict=True)
    return _aligned(
        [
            ["reference \\ estimate %", *report["precision"]],
            *([name, *map(_percent, row)] for name, row in shares),
            ["precision", *map(_percent, report["precision"].values())],
        ]
    )


def _classes(report: Report) -> list[str]:
    rows = [["class", "seconds", "precision", "recall", "F", "event F", "onset F"]]
    for name, scores in report["classes"].items():
        cells = scores["precision"], scores["recall"], scores["f"]
        events = scores["event_f"], scores["onset_f"]
        rows.append([name, f"{scores['seconds']:.1f}", *map(_percent, cells + events)])
    return _aligned(rows)


def table(report: Report) -> str:
    """Return one tier's report for people to read, with ratios in percent."""
    if report["accuracy"] is None:
        return "nothing to score: the reference labels no time\n"
    return "\n".join([*_headline(report), "", *_confusion(report), "", *_classes(report), ""])


def as_object(reports: Mapping[str, Report]) -> Mapping[str, Any]:
    """Return the report of a lone tier or, for several, {"tiers": {name: report}}."""
    first, *others = reports.values()
    return {"tiers": dict(reports)} if others else first


def as_text(reports: Mapping[str, Report], as_json: bool = False) -> str:
    """Return the reports of one or more tiers, by name, as `smseg evaluate` prints them."""
    if as_json:
        return json.dumps(as_object(reports), indent=2) + "\n"
    if len(reports) == 1:
        return table(*reports.values())
    return "\n".join(f"tier {name}\n{table(report)}" for name, report in reports.items())
