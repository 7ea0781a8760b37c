"""Redo Liu and Chang's Figures 2 and 3 and Tables 1 and 2, and measure what crfseg adds to them."""

from dataclasses import replace
from pathlib import Path

from data import GENERAL, parser

import crfseg
from crfseg.cli.flags import Flags, study_arms
from crfseg.features import Bigrams, Network, Window

WIDTHS = [1, 2, 3, 4, 5, 6, 8, 10]
# The paper's tables give each feature at these widths.
TABLES = {"guangyun": [1, 2], "pingshuiyun": [1, 2], "words": [1, 2, 3, 4], "pmi": [1, 2, 3, 4]}


def paper_arms(words):
    arms = study_arms(Flags(features=("bigrams",)), WIDTHS, ["mo"])
    for feature, widths in TABLES.items():
        arms |= {
            name: arm
            for name, arm in study_arms(
                Flags(features=("bigrams", feature), word_list=words), widths, ["mo"]
            ).items()
            if name not in arms
        }
    return arms


def added_arms(general):
    paper = Flags(window=4, features=("bigrams",), labels="mo")
    position = replace(paper, labels="position")
    statistics = replace(position, window=2, features=("bigrams", "statistics"))
    steps = {
        "the paper's": (paper, None),
        "second level": (replace(paper, second_level=True), "the paper's"),
        "B/E/O labels": (replace(paper, labels="beo"), "the paper's"),
        "position labels": (position, "the paper's"),
        "statistics": (statistics, "position labels"),
        "statistics, second level": (replace(statistics, second_level=True), "statistics"),
        "general statistics": (replace(statistics, statistics_from=general), "statistics"),
    }
    return {name: crfseg.Arm(flags.recipe(), base) for name, (flags, base) in steps.items()}


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["paper", "additions", "curves", "network"])
    arguments.add_argument("output", type=Path, help="a folder for the plots and unfinished runs")
    arguments.add_argument("--jobs", type=int)
    options = arguments.parse_args()
    data, output = options.data, options.output
    output.mkdir(parents=True, exist_ok=True)
    further = {}
    if options.part == "paper":
        corpus = data.read(["epitaphs-tang", "epitaphs-quantangwen"], "train", "dev")
        arms = paper_arms(crfseg.read_word_list(data.folder / "cbdb" / "tang.tsv"))
    elif options.part == "curves":
        corpus = data.read(["epitaphs-tang", "epitaphs-quantangwen"], "train", "dev")
        paper = crfseg.CRF(Window(4) + Bigrams(4), labels="mo")
        arms = {"the paper's": paper, "crfseg train": crfseg.CRF()}
        further = {"test": data.read(["books"], "dev"), "sizes": [0.125, 0.25, 0.5], "repeats": 1}
    elif options.part == "network":
        # The bundled network was trained on no part of these works.
        corpus, usual = data.read(["whole"], "dev").in_pieces(), Window(2) + Bigrams(2)
        arms = {
            "the network, recalibrated": crfseg.CRF(Network(width=0)),
            "crfseg train": crfseg.CRF(),
            "the network as a feature": crfseg.CRF(Network() + usual),
        }
    else:
        corpus = data.read(["epitaphs-tang"], "train", "dev")
        arms = added_arms(data.read(GENERAL, "train"))
    report = crfseg.ablate(
        corpus, arms, jobs=options.jobs, checkpoints=output, progress=True, **further
    )
    print(report.format("markdown"))
    (output / f"{options.part}.json").write_text(report.format("json"), encoding="utf-8")
    if options.part == "paper":
        for number, series in ((2, ["characters"]), (3, ["characters", "characters+bigrams"])):
            curves = replace(report, arms=[arm for arm in report.arms if arm.series in series])
            curves.plot(output / f"liu-chang-figure-{number}.png")
