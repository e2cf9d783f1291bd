"""The cost of the stages other than `classify`: features, training and scoring."""

from measuring import ONE_THREAD, Rows, compare, once, peer, reference, shell

from smseg.features import FEATURE_SETS


def features() -> Rows:
    """Yield each feature set against Silero VAD, and paper 2's against librosa."""
    yield "extract -s, 1 h", "CPU s", "MB", "against Silero", "against librosa"
    silero = once(f"{peer('silero')} hour/1h.wav")
    shell(f"{peer('references', 'librosa')} timbre19 10s.wav > log")  # it compiles on first use
    for name in (*FEATURE_SETS, "hzcrr,lster,flux,lsp-distance", "entropy,dynamism"):
        ours = once(f"smseg extract -j 1 -s {name} 1h.wav", memory=True)
        is_paper_2 = name in FEATURE_SETS and FEATURE_SETS[name].rate == 22050
        theirs = is_paper_2 and once(f"{ONE_THREAD} {peer('references', 'librosa')} {name} 1h.wav")
        yield (
            name,
            ours.cpu,
            round(ours.megabytes),
            ours.cpu / silero.cpu,
            ours.cpu / theirs.cpu if theirs else "",
        )


def training() -> Rows:
    """Yield each classifier against scikit-learn, and a tier of your own against its features."""
    yield "train", "CPU s", "against", "CPU s", "ratio"
    extracting, ours = compare(
        "smseg extract -j 1 10h.wav -l 10h.tsv -o f.npz", "smseg train f.npz", times=1
    )
    yield (
        "linear, 10 h",
        ours.cpu,
        "extracting its features",
        extracting.cpu,
        ours.cpu / extracting.cpu,
    )
    extracting, ours = compare(
        "smseg extract -j 1 1h.wav -l adverts.tsv -o f.npz",
        "smseg train f.npz --base default --tier adverts",
        times=1,
    )
    yield "a new tier, 1 h", ours.cpu, "the same", extracting.cpu, ours.cpu / extracting.cpu
    shell("smseg extract -s bands46 1h.wav -l 1h.tsv -o f.npz")
    for kind in ("knn", "gmm", "hmm", "dnn"):
        ours, theirs = compare(
            f"smseg train -k {kind} f.npz", f"{reference('sklearn')} {kind} f.npz", times=1
        )
        yield (
            f"{kind}, 1 h of bands46",
            ours.cpu,
            "scikit-learn's fit",
            theirs.cpu,
            ours.cpu / theirs.cpu,
        )


def scoring() -> Rows:
    """Yield `evaluate` against sed_eval."""
    yield "evaluate", "CPU s", "sed_eval", "times as fast"
    shell("smseg classify short -d out --force && smseg labels out --shift 0.3 -d other --force")
    ours, theirs = compare(
        "smseg evaluate out other", f"{peer('references', 'sed_eval')} out other 2> log", times=1
    )
    yield "1,000 files", ours.cpu, theirs.cpu, theirs.cpu / ours.cpu
