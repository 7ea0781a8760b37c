"""Time `default` beside a BERT-base tagger in PyTorch, which is what other open tools run.

The tagger has the shape of google-bert/bert-base-chinese, and random weights, which cost the same.
It gets its ids ready-made, and its best precision and batch size.
"""

import warnings

import torch
from data import parser
from threadpoolctl import threadpool_info
from timing import bare_paragraphs, best_of

import crfseg
from crfseg.plumbing.libc import keep_freed_memory

VOCABULARY, WIDTH, LAYERS, HEADS, LENGTH = 21128, 768, 12, 12, 128


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        linear = torch.nn.Linear
        self.inputs, self.output = linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH)
        self.wide = torch.nn.Sequential(
            linear(WIDTH, 4 * WIDTH), torch.nn.GELU(), linear(4 * WIDTH, WIDTH)
        )
        self.first, self.second = torch.nn.LayerNorm(WIDTH), torch.nn.LayerNorm(WIDTH)

    def forward(self, x):
        parts = self.inputs(x).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = torch.nn.functional.scaled_dot_product_attention(*parts)
        x = self.first(x + self.output(attended.transpose(1, 2).flatten(2)))
        return self.second(x + self.wide(x))


def taggers():
    layers = [Layer() for _ in range(LAYERS)]
    tagger = torch.nn.Sequential(
        torch.nn.Embedding(VOCABULARY, WIDTH), *layers, torch.nn.Linear(WIDTH, 8)
    ).eval()
    yield "float32", tagger
    with warnings.catch_warnings(action="ignore"):
        yield "int8", torch.ao.quantization.quantize_dynamic(tagger, {torch.nn.Linear})
    yield "bfloat16", tagger.bfloat16()


def bert_speed(tagger, rows):
    ids = torch.randint(VOCABULARY, (rows, LENGTH))
    with torch.inference_mode():
        return ids.numel() / best_of(3, lambda: tagger(ids))


if __name__ == "__main__":
    text = "\n".join(bare_paragraphs(parser(__doc__).parse_args().data, 400_000))
    keep_freed_memory()
    torch.set_num_threads(2)
    print("BLAS kernel:", *(pool.get("architecture", "") for pool in threadpool_info()))
    ours = len(text) / best_of(2, lambda: crfseg.punctuate(text))
    for name, tagger in taggers():
        theirs = max(bert_speed(tagger, rows) for rows in (4, 16))
        print(f"{name}: {ours:,.0f} / {theirs:,.0f} characters a second = {ours / theirs:.1f}")
