"""Build headings.tsv and heading_signs.tsv: what tells a heading from a short paragraph.

The first weighs its wording. The second weighs that against what the bundled models make of it, so
run this again when they change. Needs crfseg installed, and the benchmark data folder as argument.
"""

import lzma
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from tables import write_table

import crfseg
from crfseg.formats.judging.asking import answered
from crfseg.formats.judging.headings import LONGEST_HEADING
from crfseg.formats.judging.probing import SIGNS, probed
from crfseg.formats.judging.wording import PARTS, wording_keys, wording_log_odds
from crfseg.models import BUNDLED
from crfseg.tagging.stream import spell_ngram
from crfseg.text.characters import SENTENCE_ENDS
from crfseg.text.kinds import TITLES
from crfseg.text.lexicon import FOLDED_BITS
from crfseg.text.locating import parse_text
from crfseg.text.passages import Passages
from crfseg.text.spans import existing_spans

# How many paragraphs, sentences and clauses to fit the wording on, and the signs.
FOR_WORDING, FOR_SIGNS = (110_000, 55_000, 25_000), (3000, 2500, 1200)
BOOK_TITLES, PERSONS = 15_000, 4000
# The headings are in the order of their works, so whole runs of them are held out for the signs.
RUN, HELD_OUT_RUNS = 600, 5
FEWEST_CASES, PENALTY, STEPS, STEP = 4, 0.5, 120, 0.1
# Model-written patterns for what the list of headings lacks. N is a name and T a heading.
PATTERNS = (
    "DN撰 DN撰 DN著 DN编 DN辑 DN注 N撰 N校 N书 ON撰 ON书 ON撰并书 ON篆额 O臣N奉敕撰 "
    "DN等奉敕撰 N书丹 总纂官臣N臣N臣N 总校官臣N 详校官O臣N 钦定四库全书 钦定四库全书B部 "
    "钦定四库全书B部# B部# 提要 T卷# T卷之# T卷第# T卷#终 T#首 其# D故OS府君墓志铭 "
    "大唐故OOS府君墓志铭并序 唐故OS公夫人S氏墓志铭并序 唐故OOOS公神道碑 D故OOS君墓志 T并序 "
    "R#年Y#月Y R#年#月#日 R#年Y 第#世 #世 T第# T#则 T#首并序 附T T目录 T总目"
)
# And for lists of kin, which are text. G is a given name.
KIN = (
    "曾祖G祖G父G 祖G父G 曾祖GO祖GO 父GO 子GGG 子#人 子#GG 女#人 长G次G 长子G次子G 孙GGG "
    "孙男#人 娶S氏 配S氏 妻S氏 母S氏 妣S氏 继娶S氏 "
    "配S氏生子# 生子#GG 女适N 长适ON 兄G弟G 弟GG 字G 字G号G"
)
SLOTS = {
    "D": "汉 晋 梁 隋 唐 唐 宋 宋 元 明 明 清 国朝",
    "S": "王 李 张 刘 陈 杨 赵 崔 卢 郑 韦 裴 杜 孙 周 吴 朱 陶 司马 欧阳",
    "O": "朝议郎 朝散大夫 将仕郎 上柱国 乡贡进士 翰林学士 监察御史 中书舍人 银青光禄大夫 "
    "行洛州司马 守尚书左丞 忠武将军 左金吾卫大将军 赠太子太保 开国男 陇西郡开国公 "
    "赐紫金鱼袋 使持节 许州刺史",
    "R": "康熙 雍正 乾隆 嘉庆 道光 光绪 洪武 万历 绍兴 开元",
    "Y": "甲子 乙丑 丙寅 丁卯 戊辰 己巳 庚午 辛未 壬申 癸酉 甲戌 乙亥",
    "B": "经 史 子 集",
    "#": "一 二 三 四 五 六 七 八 九 十 十二 二十 三十五 上 中 下",
}
CASES_A_PATTERN = 200


def composed(patterns: str, headings: list[str], rng: np.random.Generator) -> list[str]:
    choices = {slot: words.split() for slot, words in SLOTS.items()}
    choices["T"] = [heading for heading in headings if 2 <= len(heading) <= 6]
    choices["N"] = [h for h in headings if 1 < len(h) <= 3 and h[0] in choices["S"]]
    choices["G"] = [name[1:] for name in choices["N"]]
    return [
        "".join(choices[c][rng.integers(len(choices[c]))] if c in choices else c for c in pattern)
        for pattern in patterns.split() * CASES_A_PATTERN
    ]


def as_lines(strings: list[str]) -> Passages:
    return parse_text("\n".join(strings)).passages


def prose(corpus: crfseg.Corpus, counts: tuple[int, ...], rng: np.random.Generator) -> Passages:
    """Short paragraphs, and sentences and clauses, which some files give a line each."""
    passages, parts = corpus.passages, []
    works = np.unique([d.fields["work"] for d in corpus.documents], return_inverse=True)[1]
    sentence_ends = np.flatnonzero(np.isin(passages.marks, SENTENCE_ENDS))
    kinds = passages.lasts, sentence_ends, np.flatnonzero(passages.marks)
    for ends, count in zip(kinds, counts, strict=True):
        edges = np.union1d(passages.bounds, ends + 1)
        lengths = np.diff(edges)
        fitting = np.flatnonzero((lengths >= 3) & (lengths <= LONGEST_HEADING))
        owners = works[np.searchsorted(np.cumsum(corpus.lengths), edges[fitting], side="right")]
        # A work counts as the root of its size. A long line is seldom in doubt, and counts less.
        rarity = np.sqrt(np.bincount(owners)[owners]) * np.where(lengths[fitting] > 25, 6, 1)
        chosen = fitting[np.argsort(rng.exponential(rarity))[:count]]
        parts.append(passages.spans(edges[chosen], edges[chosen + 1]))
    return Passages.join(parts)


def titles_and_names(corpus: crfseg.Corpus, data: Path, rng: np.random.Generator) -> list[str]:
    """What editions cite in 《》, and people in CBDB, are like the headings of other works."""
    spans = existing_spans(corpus.passages, TITLES)[0]
    spans = spans.take(np.isin(spans.ends - spans.starts, range(3, 20)))
    titles = sorted(set(corpus.passages.spans(spans.starts, spans.ends).strings()))
    with lzma.open(data / "cbdb" / "persons.txt.xz", "rt", encoding="utf-8") as file:
        persons = file.read().split()
    return [*rng.permutation(titles)[:BOOK_TITLES], *rng.permutation(persons)[:PERSONS]]


def fit_wording(headings: Passages, others: Passages) -> tuple[np.ndarray, np.ndarray]:
    """Full-batch Adam, with an L2 penalty. The two classes weigh the same."""
    lines = Passages.join([headings, others])
    is_heading = np.arange(lines.count) < headings.count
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


def fit_signs(headings: Passages, others: Passages, wording: tuple) -> np.ndarray:
    """Newton's method, on lines that neither the wording nor a model was fitted to."""
    lines = Passages.join([headings, others])
    odds, is_heading = wording_log_odds(lines, wording), np.arange(lines.count) < headings.count
    judges = (crfseg.load(name)._judge for name in BUNDLED)
    signs = np.vstack([np.c_[odds, answered([probed(lines)], judge)[0]] for judge in judges])
    shares = np.tile(np.where(is_heading, others.count / headings.count, 1), len(BUNDLED))
    weights, penalty = np.zeros(len(SIGNS)), np.eye(len(SIGNS))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-signs @ weights))
        errors = shares * (chances - np.tile(is_heading, len(BUNDLED)))
        curvature = (signs.T * shares * chances * (1 - chances)) @ signs + penalty
        weights -= np.linalg.solve(curvature, signs.T @ errors + weights)
    return weights


def write_wording(keys: np.ndarray, weights: np.ndarray) -> None:
    groups = defaultdict(list)
    for key, weight in zip(keys.tolist(), np.round(weights / STEP).tolist(), strict=True):
        part = key >> 2 * FOLDED_BITS
        if abs(weight) > (part >= PARTS.index("pair")):
            groups[part, weight].append(spell_ngram(key, 1 + (part >= PARTS.index("pair"))))
    rows = [(PARTS[p], f"{w * STEP:.1f}", "".join(own)) for (p, w), own in sorted(groups.items())]
    write_table("headings", ["part", "weight", "wordings"], rows)


if __name__ == "__main__":
    data, rng = Path(sys.argv[1]), np.random.default_rng(0)
    listed = (data / "corpora" / "headings.train.txt").read_text(encoding="utf-8").split()
    train = crfseg.read_corpus(*sorted(data.glob("corpora/**/*.train.jsonl.xz")))
    more = as_lines(composed(PATTERNS, listed, rng) + titles_and_names(train, data, rng))
    others = Passages.join([prose(train, FOR_WORDING, rng), as_lines(composed(KIN, listed, rng))])
    headings = as_lines(listed)
    write_wording(*fit_wording(Passages.join([headings, more]), others))

    is_held = np.arange(headings.count) // RUN % HELD_OUT_RUNS == 0
    wording = fit_wording(Passages.join([headings.take(~is_held), more]), others)
    sets = ("books", "genres", "whole", "epitaphs-later")
    dev = crfseg.read_corpus(*(data / "corpora" / f"{name}.dev.jsonl.xz" for name in sets))
    weights = fit_signs(
        headings.take(np.flatnonzero(is_held)[::3]), prose(dev, FOR_SIGNS, rng), wording
    )
    write_table(
        "heading_signs",
        ["sign", "weight"],
        [(s, f"{w:.2f}") for s, w in zip(SIGNS, weights, strict=True)],
    )
