"""Time the NumPy network beside PyTorch on the CPU, with the same shapes and the same cores.

Both sides read rows of 100 characters, and each gets its best batch size. The output is a softmax,
since PyTorch has no CRF layer; embeddings learn by sparse Adagrad, and the rest by Adam.
"""

from dataclasses import replace

import numpy as np
import torch
from build_default import RECIPE as DEFAULT
from data import parser
from threadpoolctl import threadpool_info, threadpool_limits
from timing import best_of

import crfseg
from crfseg.neural.training import Trainer
from crfseg.plumbing.libc import keep_freed_memory
from crfseg.plumbing.threads import thread_map
from crfseg.tagging.backend import Run

UNIT, ROWS = 100, 768
SHAPES = {
    "the paper's, without peepholes": replace(
        crfseg.BiLSTMCRF.paper().architecture, peepholes=False
    ),
    "train --backend lstm": crfseg.Architecture(),
    "the bundled default": DEFAULT.architecture,
}


class Twin(torch.nn.Module):
    def __init__(self, model, architecture):
        super().__init__()
        shapes = [
            model.network.parameters[name].shape for name in model.vocabulary.shapes(architecture)
        ]
        self.tables = torch.nn.ModuleList(torch.nn.Embedding(*s, sparse=True) for s in shapes)
        width, self.layers = sum(size for _, size in shapes), torch.nn.ModuleList()
        for units in architecture.hidden:
            self.layers.append(torch.nn.LSTM(width, units, bidirectional=True))
            width = 2 * units
        self.gap = (
            torch.nn.Linear(2 * width, architecture.gap_size) if architecture.gap_size else None
        )
        self.output = torch.nn.Linear(
            architecture.gap_size or width, sum(model.network.heads.values())
        )
        self.dropout = torch.nn.Dropout(0.3)

    def forward(self, ids):
        x = self.dropout(torch.cat([t(i) for t, i in zip(self.tables, ids, strict=True)], 2))
        for layer in self.layers:
            x = self.dropout(layer(x)[0])
        if self.gap:
            x = self.gap(torch.cat([x, x.roll(-1, 0)], 2)).relu()
        return self.output(x)


def torch_speeds(twin, ids):
    """PyTorch is handed its ids ready-made, whereas crfseg looks them up as it goes."""

    def predict(rows):
        with torch.inference_mode():
            for start in range(0, ROWS, rows):
                twin([part[:, start : start + rows] for part in ids])

    dense = [p for name, p in twin.named_parameters() if not name.startswith("tables")]
    optimisers = torch.optim.Adam(dense, fused=True), torch.optim.Adagrad(twin.tables.parameters())

    def learn(rows):
        for start in range(0, ROWS // 4, rows):
            batch = [part[:, start : start + rows] for part in ids]
            torch.nn.functional.cross_entropy(
                twin(batch).flatten(0, 1), batch[0].flatten() % 2
            ).backward()
            torch.nn.utils.clip_grad_norm_(dense, 5)
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()

    twin.eval()
    inference = min(best_of(2, lambda n=rows: predict(n)) for rows in (16, 32, 64, 128, 256))
    twin.train()
    training = min(best_of(2, lambda n=rows: learn(n)) for rows in (32, 64, 96, 192))
    return ROWS * UNIT / inference, ROWS // 4 * UNIT / training


def our_speeds(recipe, corpus, passages):
    times = []
    for rows in (48, 96, 192):
        schedule = crfseg.Schedule(batch=rows, unit=UNIT, optimiser="adam")
        model, lesson = replace(recipe, schedule=schedule).begin(corpus, seed=0)
        trainer = Trainer(model.network, lesson, corpus, schedule, Run())
        with thread_map(trainer.shards) as run:
            steps = range(ROWS // 4 // rows)
            times.append(best_of(2, lambda t=trainer, s=steps: [t.take_step(run) for _ in s]))
    inference = best_of(3, lambda: model.predict(passages))
    return ROWS * UNIT / inference, ROWS // 4 * UNIT / min(times)


if __name__ == "__main__":
    corpus = parser(__doc__).parse_args().data.read(["epitaphs-later"], "train")
    passages = corpus.passages.spans(np.arange(ROWS) * UNIT, np.arange(1, ROWS + 1) * UNIT).bare()
    keep_freed_memory()
    print("BLAS kernel:", *(pool.get("architecture", "") for pool in threadpool_info()))
    for name, architecture in SHAPES.items():
        plain = replace(architecture, output="softmax", habits_from=None)
        recipe = crfseg.BiLSTMCRF(architecture=plain, statistics=None)
        model, lesson = recipe.begin(corpus, seed=0)
        encoded = model.vocabulary.encode(passages)
        inputs = encoded.inputs(np.flatnonzero(encoded.stream.inside).reshape(ROWS, UNIT).T)
        ids = [torch.tensor(part.astype(np.int64)) for part in inputs.ids.values()]
        for cores in (1, 2):
            torch.set_num_threads(cores)
            with threadpool_limits(cores):
                theirs = torch_speeds(Twin(model, architecture), ids)
                ours = our_speeds(recipe, corpus, passages)
            for task, mine, other in zip(("inference", "training"), ours, theirs, strict=True):
                speeds = f"{mine:,.0f} / {other:,.0f} = {mine / other:.2f}"
                print(f"{name}, {cores} cores, {task}: {speeds}", flush=True)
