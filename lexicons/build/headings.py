"""Build headings.tsv: the weights that tell a heading from a short paragraph by its wording.

Needs crfseg installed, and the benchmark data folder as its argument.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from tables import write_table

import crfseg
from crfseg.formats.judging.headings import LONGEST_HEADING
from crfseg.formats.judging.wording import PARTS, wording_keys
from crfseg.tagging.stream import spell_ngram
from crfseg.text.characters import SENTENCE_ENDS
from crfseg.text.lexicon import FOLDED_BITS
from crfseg.text.locating import parse_text
from crfseg.text.passages import Passages

PARAGRAPHS, SENTENCES, CLAUSES = 90_000, 70_000, 25_000
FEWEST_CASES, PENALTY, STEPS, STEP = 4, 0.6, 250, 0.1
# Model-written patterns for what the list of headings lacks. N is a name and T a heading.
PATTERNS = (
    "DN撰 DN撰 DN著 DN编 DN辑 DN注 N撰 N校 N书 ON撰 ON书 ON撰并书 ON篆额 O臣N奉敕撰 "
    "DN等奉敕撰 N书丹 总纂官臣N臣N臣N 总校官臣N 详校官O臣N 钦定四库全书 钦定四库全书B部 "
    "钦定四库全书B部# B部# 提要 T卷# T卷之# T卷第# T卷#终 T#首 其# D故OS府君墓志铭 "
    "大唐故OOS府君墓志铭并序 唐故OS公夫人S氏墓志铭并序 唐故OOOS公神道碑 D故OOS君墓志 T并序"
)
SLOTS = {
    "D": "汉 晋 梁 隋 唐 唐 宋 宋 元 明 明 清 国朝",
    "S": "王 李 张 刘 陈 杨 赵 崔 卢 郑 韦 裴 杜 孙 周 吴 朱 陶 司马 欧阳",
    "O": "朝议郎 朝散大夫 将仕郎 上柱国 乡贡进士 翰林学士 监察御史 中书舍人 银青光禄大夫 "
    "行洛州司马 守尚书左丞 忠武将军 左金吾卫大将军 赠太子太保 开国男 陇西郡开国公 "
    "赐紫金鱼袋 使持节 许州刺史",
    "B": "经 史 子 集",
    "#": "一 二 三 四 五 六 七 八 九 十 十二 二十 三十五 上 中 下",
}
CASES_A_PATTERN = 200


def composed(headings: list[str], rng: np.random.Generator) -> list[str]:
    choices = {slot: words.split() for slot, words in SLOTS.items()}
    choices["T"] = [heading for heading in headings if 2 <= len(heading) <= 6]
    choices["N"] = [h for h in headings if len(h) <= 3 and h[0] in choices["S"]]
    return [
        "".join(choices[c][rng.integers(len(choices[c]))] if c in choices else c for c in pattern)
        for pattern in PATTERNS.split() * CASES_A_PATTERN
    ]


def prose(corpus: crfseg.Corpus, rng: np.random.Generator) -> Passages:
    """Short paragraphs, and sentences and clauses, which some files give a line each."""
    passages, parts = corpus.passages, []
    sentence_ends = np.isin(passages.marks, SENTENCE_ENDS)
    for ends, count in ((passages.lasts, PARAGRAPHS), (np.flatnonzero(sentence_ends), SENTENCES),
                        (np.flatnonzero(passages.marks), CLAUSES)):  # fmt: skip
        edges = np.union1d(passages.bounds, ends + 1)
        fitting = np.flatnonzero((np.diff(edges) >= 3) & (np.diff(edges) <= LONGEST_HEADING))
        chosen = rng.permutation(fitting)[:count]
        parts.append(passages.spans(edges[chosen], edges[chosen + 1]))
    return Passages.join(parts)


def fit(lines: Passages, is_heading: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Full-batch Adam, with an L2 penalty. The two classes weigh the same."""
    keys, owners = wording_keys(lines)
    keys, columns, counts = np.unique(keys, return_inverse=True, return_counts=True)
    kept = counts[columns] >= FEWEST_CASES
    columns, owners = columns[kept], owners[kept]
    shares = np.where(is_heading, (~is_heading).sum() / is_heading.sum(), 1)
    weights, mean, square = np.zeros((3, len(keys)))
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-np.bincount(owners, weights[columns], lines.count))) - is_heading
        gradient = np.bincount(columns, (errors * shares)[owners], len(keys))
        gradient += weights / PENALTY**2
        mean += 0.1 * (gradient - mean)
        square += 0.05 * (gradient**2 - square)
        weights -= 0.15 * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-6)
    return keys, weights


if __name__ == "__main__":
    corpora, rng = Path(sys.argv[1]) / "corpora", np.random.default_rng(0)
    listed = (corpora / "headings.train.txt").read_text(encoding="utf-8").split()
    headings = parse_text("\n".join(listed + composed(listed, rng))).passages
    others = prose(crfseg.read_corpus(*sorted(corpora.rglob("*.train.jsonl.xz"))), rng)
    lines = Passages.join([headings, others])
    keys, weights = fit(lines, np.arange(lines.count) < headings.count)
    groups = defaultdict(list)
    for key, weight in zip(keys.tolist(), np.round(weights / STEP).tolist(), strict=True):
        part = key >> 2 * FOLDED_BITS
        if abs(weight) > (part >= PARTS.index("pair")):
            groups[part, weight].append(spell_ngram(key, 1 + (part >= PARTS.index("pair"))))
    rows = [(PARTS[p], f"{w * STEP:.1f}", "".join(own)) for (p, w), own in sorted(groups.items())]
    write_table("headings", ["part", "weight", "wordings"], rows)
