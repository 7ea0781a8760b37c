"""Train the teacher, let it judge the whole corpus, then train the encoder."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from .encoders import opinion, train_student, train_teacher
from .fitting import Schedule
from .text import Text, read_pack

TEACHER = Schedule(
    characters=800e6,
    seconds=560,
    rows=512,
    unit=128,
    matrix_rate=0.008,
    adam_rate=0.002,
    table_rate=0.3,
    weight_decay=0.05,
)
STUDENT = Schedule(
    characters=2400e6,
    seconds=520,
    rows=1024,
    unit=128,
    matrix_rate=0.006,
    adam_rate=0.001,
    table_rate=0.15,
    weight_decay=0.03,
)


def judge(text, teacher):
    """Return the teacher's opinion of the marks at every place."""
    opinions = torch.zeros(text.size, 21, dtype=torch.float16)
    at, values = text.read(
        "training", lambda at: opinion(text, at, teacher.read(text, at)[0]).half()
    )
    opinions[at] = values.nan_to_num_(0, 0, 0)
    return opinions


def run(text, out, seconds):
    """The two share `seconds` of training, in the proportions of their schedules."""
    scale = seconds / (TEACHER.seconds + STUDENT.seconds)
    first, second = (replace(each, seconds=each.seconds * scale) for each in (TEACHER, STUDENT))
    teacher = train_teacher(text, first)
    student = train_student(text, second, judge(text, teacher), teacher.parameters["transitions"])
    arrays = {name: values.detach().half().cpu() for name, values in student.parameters.items()}
    np.savez(out / "encoder.npz", **arrays)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("pack", type=Path, help="what `packing.pack` wrote")
    arguments.add_argument("out", type=Path, help="a folder for the weights")
    arguments.add_argument("--seconds", type=float, default=1080, help="the most to train for")
    options = arguments.parse_args()
    warnings.filterwarnings("ignore", "RNN module weights")  # copying them costs next to nothing
    torch.set_default_device("cuda")
    torch.manual_seed(0)
    options.out.mkdir(parents=True, exist_ok=True)
    run(Text(read_pack(options.pack)), options.out, options.seconds)
