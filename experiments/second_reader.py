"""Score `--llm` with a strong model's stored answers, which the data folder's stand-in replays."""

import os
import sys
import tempfile

from data import parser

import crfseg

if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    sys.path.insert(0, str(data.folder / "tools"))
    import score
    import stand_in

    records = score.read_records("answers.dev")
    corpus, answers = crfseg.Corpus.from_texts(records), [record["answer"] for record in records]
    weak = crfseg.punctuate(corpus.passages.strings(), "fast")
    print("default", crfseg.evaluate(corpus, marks="full"))
    for name, server in {
        "the answers": stand_in.start(answers),
        "from an unruly server": stand_in.start(answers, unruly=True),
        "a weak model's answers": stand_in.start(weak),
    }.items():
        with tempfile.TemporaryDirectory() as os.environ["CRFSEG_CACHE"]:
            print(name, crfseg.evaluate(corpus, marks="full", llm="replayed", llm_url=server.url))
