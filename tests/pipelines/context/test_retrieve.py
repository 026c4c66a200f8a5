"""`docmt retrieve`, the score cache, and the relevance pool ahead of the translator."""

import json
import sqlite3
import threading
import time
from contextlib import closing
from functools import partial

import pyarrow.parquet as pq
import pytest

import docmt
from docmt.actors.relevance import retriever
from docmt.actors.relevance.bm25 import Bm25
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.settings.translation import Settings
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import EN_DE, MINI_LM, TWO_TOPICS, read_jsonl, sentences, write_jsonl

COSINE = {"scorer": "cosine", "encoder": MINI_LM}
RETRIEVED = [[], [], [], [], [0], [1]]


def contexts(path):
    return [[segment["context"] for segment in row["segments"]] for row in read_jsonl(path)]


@pytest.fixture
def retrieve(tmp_path, scores):
    def retrieve(*documents, **options):
        write_jsonl(tmp_path / "in.jsonl", [{"segments": each} for each in documents])
        docmt.retrieve(tmp_path / "in.jsonl", tmp_path / "out.jsonl", source_lang="en", **options)
        return contexts(tmp_path / "out.jsonl")

    return retrieve


@pytest.fixture
def scorer(monkeypatch):
    """BM25 in the place of a model. Read its `batches`; `before` is called ahead of each query."""

    class Watched(Bm25):
        batches = []  # noqa: RUF012
        before = staticmethod(lambda text, query: None)

        def rank(self, texts, depth, advance):
            self.batches.append([len(text.queries) for text in texts])
            rankings = super().rank(texts, depth)
            for text in texts:
                for query in text.queries:
                    self.before(text, query)
                    yield next(rankings)

    monkeypatch.setattr(retriever, "load_scorer", Watched)
    return Watched


@pytest.mark.parametrize("name", ["context.jsonl", "context.parquet"])
def test_raw_text_goes_through_retrieve_to_its_translation(tmp_path, translate_files, engine, name):
    text = f"{' '.join(TWO_TOPICS[:2])}\r\n\r\n* * *\r\n  {' '.join(TWO_TOPICS[3:])}\r\n"
    (tmp_path / "book.txt").write_bytes(text.encode())
    result = docmt.retrieve(tmp_path / "book.txt", tmp_path / name, source_lang="en")
    translate_files(tmp_path / name, tmp_path / "buch.txt")

    assert (result.segments, result.segments_with_context, result.pairs) == (6, 2, 2)
    assert (tmp_path / "buch.txt").read_bytes().decode() == pseudo(text)
    assert [len(request.messages) for request in engine.requests] == [2, 2, 2, 4, 4]


def test_every_row_comes_out_in_order_and_otherwise_unchanged(tmp_path):
    kept = {"source": TWO_TOPICS[4], "translation": "Von außen.", "context": [9], "mine": 1}
    rows = [{"id": 7, "segments": [TWO_TOPICS[0], kept], "tag": [1]}, {"segments": []}]
    write_jsonl(tmp_path / "in.jsonl", [*rows, {"segments": sentences(900)}])
    docmt.retrieve(tmp_path / "in.jsonl", tmp_path / "out.jsonl", **EN_DE)

    first, empty, book = read_jsonl(tmp_path / "out.jsonl")
    assert (first["id"], first["tag"], empty["segments"]) == (7, [1], [])
    assert first["segments"][1] == kept | {"context": [0], "flags": [], "edits": []}
    assert all(len(segment["context"]) == 3 for segment in book["segments"][3:])


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("in.jsonl", {}, "would overwrite the input"),
        ("out.txt", {}, "needs one .jsonl or .parquet file"),
        ("out.jsonl", {"scorer": "bm26"}, "choose bm25, cosine, pmi"),
        ("out.jsonl", {"model": MINI_LM}, "bm25 has no model"),
        ("out.jsonl", {"idf": "nowhere.txt"}, "no such file"),
        ("out.jsonl", {"threshold": "nan"}, "finite"),
    ],
)
def test_refusals(tmp_path, output, options, message):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": TWO_TOPICS}])
    with pytest.raises(docmt.InputError, match=message):
        docmt.retrieve(tmp_path / "in.jsonl", tmp_path / output, **{"source_lang": "en"} | options)
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_background_corpus_says_which_term_is_rare(retrieve, tmp_path):
    sources = ["Camels spit.", "Green things.", "Green camels."]
    (tmp_path / "usual.txt").write_text("Green grass. Green leaves. Green light. Camels.")
    write_jsonl(tmp_path / "german.jsonl", [{"source_lang": "de", "segments": ["Grün."]}])

    assert retrieve(sources, k=1)[0][2] == [1]
    assert retrieve(sources, k=1, idf=tmp_path / "usual.txt")[0][2] == [0]
    with pytest.raises(docmt.InputError, match="holds no English text"):
        retrieve(sources, idf=tmp_path / "german.jsonl")


def test_a_real_encoder_and_then_the_cache_serve_every_k_and_translator(
    retrieve, translate, scores, monkeypatch
):
    [[*_, fifth, sixth]] = retrieve(TWO_TOPICS, k=1, scorer="cosine", model=MINI_LM)
    monkeypatch.setattr(retriever, "load_scorer", None)

    assert (fifth, sixth) == ([0], [1])
    assert retrieve(TWO_TOPICS, k=9, threshold=-1, **COSINE)[0][5] == [0, 1, 3, 4]
    assert translate({"segments": TWO_TOPICS}, k=1, **COSINE).segments[5].context == [1]
    assert b"dromedary" not in scores.read_bytes()


def test_other_text_or_another_scorer_is_scored_anew(retrieve, scorer):
    retrieve(TWO_TOPICS, **COSINE)
    retrieve(TWO_TOPICS, TWO_TOPICS[:5], **COSINE)
    retrieve(TWO_TOPICS, scorer_dtype="float32", **COSINE)
    assert scorer.batches == [[4], [3], [4]]


def test_short_documents_are_scored_together(retrieve, scorer):
    retrieve(*(sentences(3, seed) for seed in range(300)), **COSINE)
    assert sum(map(sum, scorer.batches)) == 600
    assert len(scorer.batches) <= 6


def test_a_book_whose_scoring_was_stopped_goes_on_from_there(retrieve, scorer):
    def fail_late(text, query):
        if query == 600:
            raise RuntimeError("out of memory")

    scorer.before = staticmethod(fail_late)
    with pytest.raises(docmt.EngineError, match=r"scorer cosine .* failed: out of memory"):
        retrieve(sentences(700), **COSINE)
    scorer.before = staticmethod(lambda text, query: None)

    assert retrieve(sentences(700), **COSINE) == retrieve(sentences(700))
    assert scorer.batches[:2] == [[699], [699 - 512]]


def test_old_scores_expire_and_a_damaged_cache_costs_only_time(retrieve, scorer, scores, caplog):
    retrieve(TWO_TOPICS, **COSINE)
    with closing(sqlite3.connect(scores)) as db, db:
        db.execute("UPDATE pieces SET made = ?", (time.time() - 31 * 24 * 3600,))
    retrieve(TWO_TOPICS, **COSINE)
    scores.write_text("not a database" * 99)

    assert retrieve(TWO_TOPICS, **COSINE) == [RETRIEVED]
    assert len(scorer.batches) == 3
    assert "Scores cannot be kept" in caplog.text


class TestInARun:
    @pytest.fixture
    def run(self, tmp_path, engine, scores):
        def run(rows, **options):
            settings = Settings(**{"engine": ENGINE, "strategy": "retrieval"} | EN_DE | options)
            corpus = Corpus([write_jsonl(tmp_path / "in.jsonl", rows)], settings)
            folder = RunFolder(Location.of(tmp_path / "run"))
            return translate_corpus(corpus, folder, settings, LocalPool())

        return run

    def test_a_server_translates_while_later_documents_are_scored(self, run, engine, scorer):
        translating = threading.Event()
        engine.script = lambda request: translating.set() or pseudo(asked(request.messages))
        waited = []
        scorer.before = staticmethod(
            lambda text, _: len(text.sentences) == 3 and waited.append(translating.wait(5))
        )
        summary = run([{"segments": sentences(300)}, {"segments": sentences(3)}], **COSINE)

        assert (summary.segments["ok"], waited) == (303, [True, True])

    def test_models_that_want_the_same_cores_take_turns(self, run, engine, scorer, tmp_path):
        requests_seen = []
        scorer.before = staticmethod(lambda *_: requests_seen.append(len(engine.requests)))
        rows = [{"segments": TWO_TOPICS}, {"segments": sentences(300)}]
        summary = run(rows, engine="tests.fakes:FakeGpuEngine", **COSINE)

        docmt.export(tmp_path / "run", tmp_path / "out.jsonl")
        assert contexts(tmp_path / "out.jsonl")[0] == RETRIEVED
        assert set(requests_seen) == {0}
        assert "retrieving" in summary.seconds

    def test_the_manifest_pins_the_scorers_models(self, run, scorer, tmp_path):
        run([{"segments": TWO_TOPICS}], scorer="pmi", encoder=MINI_LM)
        recorded = json.loads((tmp_path / "run/run.json").read_text())["settings"]

        assert recorded["lm"].startswith("HuggingFaceTB/SmolLM2-135M@")
        with pytest.raises(docmt.InputError, match="shortlist was 15, now 0"):
            run([{"segments": TWO_TOPICS}], scorer="pmi", shortlist=0)

    def test_a_background_corpus_may_move_but_not_change(self, run, tmp_path):
        for name, text in {"first": "Camels.", "moved": "Camels.", "other": "Quartz."}.items():
            (tmp_path / name).write_text(text)
        again = partial(run, [{"segments": TWO_TOPICS}])

        assert again(idf=str(tmp_path / "first")).flawless
        assert again(idf=str(tmp_path / "moved")).flawless
        with pytest.raises(docmt.InputError, match="idf was"):
            again(idf=str(tmp_path / "other"))

    def test_new_context_in_the_input_is_translated_again(self, run, engine, tmp_path):
        for context in ([0], [0], []):
            run([{"segments": ["One cat.", {"source": "Two dogs.", "context": context}]}])
        [row] = pq.read_table(tmp_path / "run/parts").to_pylist()
        assert (row["segments"][1]["context"], len(engine.requests)) == ([], 4)

    def test_a_failed_segment_is_tried_again_in_the_same_context(self, run, engine):
        engine.script = lambda r: (
            "" if asked(r.messages) == TWO_TOPICS[5] else pseudo(asked(r.messages))
        )
        assert not run([{"segments": TWO_TOPICS}]).flawless
        engine.script, engine.requests[:] = None, []

        assert run([{"segments": TWO_TOPICS}]).flawless
        assert [r.messages[2]["content"] for r in engine.requests] == [pseudo(TWO_TOPICS[1])]


def test_a_dry_run_loads_no_scorer(tmp_path, scores, monkeypatch):
    monkeypatch.setattr("docmt.actors.relevance.cosine.Cosine.__init__", None)
    path = write_jsonl(tmp_path / "in.jsonl", [{"segments": TWO_TOPICS}])
    plain, plan = (
        docmt.forecast(path, engine=ENGINE, **EN_DE, **options)
        for options in ({"strategy": "segment"}, COSINE)
    )
    assert (plan.strategy, plan.requests, plan.context_estimated) == ("retrieval", 5, True)
    assert plan.prompt_tokens > plain.prompt_tokens
