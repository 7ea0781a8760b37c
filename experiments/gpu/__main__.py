"""Train the teacher, let it judge the whole corpus, then train the encoder and its top stage."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from .direct import train_directly
from .encoders import grown, opinion, train_student, train_teacher
from .fitting import Schedule
from .text import Text, read_pack
from .tops import name_chances, train_namers, train_top

TEACHER = Schedule(
    characters=800e6,
    seconds=480,
    rows=512,
    unit=128,
    matrix_rate=0.008,
    adam_rate=0.002,
    table_rate=0.3,
    weight_decay=0.05,
)
NAMERS = Schedule(
    characters=10e6,
    seconds=45,
    rows=128,
    unit=64,
    matrix_rate=0.01,
    adam_rate=0.003,
    table_rate=0.1,
    weight_decay=0.1,
    checks=4,
)
STUDENT = Schedule(
    characters=2400e6,
    seconds=420,
    rows=1024,
    unit=128,
    matrix_rate=0.006,
    adam_rate=0.001,
    table_rate=0.15,
    weight_decay=0.03,
)
TOP = Schedule(
    characters=500e6,
    seconds=140,
    rows=384,
    unit=256,
    matrix_rate=0.01,
    adam_rate=0.003,
    table_rate=0.3,
    weight_decay=0.05,
)


def judge(text, teacher, namers):
    """Return the teacher's opinion of the marks, and its chances of names, at every place."""

    def both(at):
        scores, states = teacher.read(text, at)
        names = name_chances(text, at, namers, states)
        return torch.cat([opinion(text, at, scores), names], 2).half()

    judged = torch.zeros(text.size, 21 + 17, dtype=torch.float16)
    for part in text.part_names:
        at, values = text.read(part, both)
        judged[at] = values.nan_to_num_(0, 0, 0)
    return judged[:, :21], judged[:, 21:]


def save(path, arrays):
    np.savez(path, **{name: values.detach().cpu().numpy() for name, values in arrays.items()})


def run(text, out, seconds):
    """The four stages share `seconds` of training, in the proportions of their schedules."""
    scale = seconds / sum(stage.seconds for stage in (TEACHER, NAMERS, STUDENT, TOP))

    def timed(stage):
        return replace(stage, seconds=stage.seconds * scale)

    teacher = train_teacher(text, timed(TEACHER))
    opinions, names = judge(text, teacher, train_namers(text, teacher, timed(NAMERS)))
    student = train_student(text, timed(STUDENT), opinions, teacher.parameters["transitions"])
    save(out / "encoder.npz", {name: v.half() for name, v in student.parameters.items()})
    save_top(text, train_top(text, student, timed(TOP), names), out)


def save_top(text, top, out):
    titles = dict(zip(("title_keys", "title_bins"), text.known_titles, strict=True))
    save(out / "top.npz", top.parameters | {"mix": top.mix()} | titles)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("pack", type=Path, help="what `build_default.py pack` wrote")
    arguments.add_argument("out", type=Path, help="a folder for the weights")
    arguments.add_argument("--seconds", type=float, default=1085, help="the most to train for")
    arguments.add_argument("--top-only", action="store_true", help="keep the encoder; needs no GPU")
    options = arguments.parse_args()
    warnings.filterwarnings("ignore", "RNN module weights")  # copying them costs next to nothing
    torch.set_default_device("cpu" if options.top_only else "cuda")
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    options.out.mkdir(parents=True, exist_ok=True)
    text = Text(read_pack(options.pack))
    if options.top_only:
        save_top(text, train_directly(text, grown(text, ())), options.out)
    else:
        run(text, options.out, options.seconds)
