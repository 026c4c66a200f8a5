"""What a script would do in a command's place, with the library that docmt uses: NAME PATH"""

import json
import sys
import time
from pathlib import Path

from benchmarks.harness import read_documents, write_documents


def export():
    import pyarrow.parquet as pq

    def work(run):
        rows = (
            row for part in run.glob("parts/*") for row in pq.ParquetFile(part).read().to_pylist()
        )
        write_documents(run.with_name("peer.jsonl"), rows)

    return work


def retrieve():
    import bm25s
    import Stemmer

    def work(path):
        documents, stemmer = read_documents(path), Stemmer.Stemmer("english")
        for segments in (document["segments"] for document in documents):
            sources = [segment["source"] for segment in segments]
            terms = bm25s.tokenize(sources, stemmer=stemmer, return_ids=False, show_progress=False)
            (index := bm25s.BM25(method="bm25l")).index(terms, show_progress=False)
            for at, (segment, own) in enumerate(zip(segments, terms, strict=True)):
                segment["context"] = (
                    index.get_scores(own)[:at].argsort()[-3:].tolist() if own else []
                )
        write_documents(path.with_name("peer.jsonl"), documents)

    return work


def evaluate():
    import sacrebleu

    def work(path):
        segments = [s for document in read_documents(path) for s in document["segments"]]
        ours, theirs = ([s[side] or "" for s in segments] for side in ("translation", "reference"))
        for metric in (sacrebleu.BLEU(), sacrebleu.CHRF()):
            metric.corpus_score(ours, [theirs], n_bootstrap=1000)

    return work


def prepare():
    from tokenizers import Tokenizer

    from benchmarks.sentences import MODEL
    from docmt.actors import hub

    def work(path):
        tokenizer = Tokenizer.from_file(str(hub.fetch(MODEL, None, "tokenizer.json")))
        segments = [s for document in read_documents(path) for s in document["segments"]]
        for side in ("source", "reference"):
            tokenizer.encode_batch([segment[side] for segment in segments])
        write_documents(path.with_name("peer.jsonl"), segments)

    return work


name, path = sys.argv[1:]
work = {each.__name__: each for each in (export, retrieve, evaluate, prepare)}[name]()
began = time.perf_counter()
work(Path(path))
print(json.dumps({"work": time.perf_counter() - began}))
