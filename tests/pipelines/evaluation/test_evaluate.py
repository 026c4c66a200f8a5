"""Reading systems, lining them up, and scoring a run."""

import json
from copy import deepcopy
from unicodedata import normalize

import pytest

import docmt
from docmt.actors.metrics import METRICS
from docmt.actors.metrics.bleu import Bleu
from docmt.pipelines.configuration import load_settings
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.settings.evaluation import MetricSettings
from tests.fakes import ENGINE, pseudo
from tests.samples import EN_DE, ROOT, STORY, noisy_system, read_jsonl, translated, write_jsonl

SYSTEM = noisy_system(0.3)


def figures(*arguments, **options):
    return [(s.metric, s.score, s.low, s.documents) for s in docmt.evaluate(*arguments, **options)]


def write_lines(folder, rows=SYSTEM, end="\n", start=""):
    """The options that name a test set in lines of text. The system is in translation.txt."""
    columns = {
        side: [segment[side] for row in rows for segment in row["segments"]]
        for side in ("source", "reference", "translation")
    }
    columns["documents"] = [f"{r['domain']}\t{r['id']}" for r in rows for _ in r["segments"]]
    for name, lines in columns.items():
        (folder / f"{name}.txt").write_bytes((start + end.join(lines)).encode())
    return {name: folder / f"{name}.txt" for name in ("source", "reference", "documents")}


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", " \r\n")])
def test_lines_of_text_score_like_documents(tmp_path, start, end):
    test_set = write_lines(tmp_path, end=end, start=start)
    found = figures(tmp_path / "translation.txt", by="domain", **test_set)
    assert found == figures(SYSTEM, by="domain")
    assert [metric for metric, *_ in found[::3]] == ["bleu", "chrf", "dbleu"]


@pytest.mark.parametrize("name", ["source", "reference", "documents", "translation"])
def test_blank_lines_at_the_end_of_one_file_make_no_difference(tmp_path, name):
    test_set = write_lines(tmp_path)
    with (tmp_path / f"{name}.txt").open("a") as file:
        file.write("\n\n \n")
    assert figures(tmp_path / "translation.txt", **test_set) == figures(SYSTEM)


def test_a_file_of_decomposed_accents_scores_like_a_composed_one(tmp_path):
    references = ["Schöne Grüße aus Köln.", "Über die Brücke gehen."]
    row = translated(references, [normalize("NFD", text) for text in references], id=0, domain="a")
    test_set = write_lines(tmp_path, [row])
    found = figures([row]) + figures(tmp_path / "translation.txt", **test_set)
    assert [score for _, score, *_ in found] == pytest.approx([100] * 6)


@pytest.mark.parametrize(
    ("second", "message"),
    [("a\tO", "line 3: the document '0' comes back"), ("a\t0\tx", "line 2: expected an id")],
)
def test_a_slip_in_the_index_is_named(tmp_path, second, message):
    test_set = write_lines(tmp_path)
    first, _, *rest = test_set["documents"].read_text().split("\n")
    test_set["documents"].write_text("\n".join([first, second, *rest]))
    with pytest.raises(docmt.InputError, match=message):
        docmt.evaluate(tmp_path / "translation.txt", **test_set)


def test_text_takes_its_test_set_from_documents_beside_it(tmp_path):
    write_lines(tmp_path)
    documents = write_jsonl(tmp_path / "other.jsonl", noisy_system(0.1))
    expected = figures(SYSTEM, metrics="dbleu")[0]
    assert figures([tmp_path / "translation.txt", documents], metrics="dbleu")[0] == expected
    for option in ("source", "reference"):
        given = {option: documents}
        assert figures(tmp_path / "translation.txt", metrics="dbleu", **given) == [expected]


def test_documents_without_references_take_them_from_lines(tmp_path):
    bare = [r | {"segments": [s | {"reference": None} for s in r["segments"]]} for r in SYSTEM]
    assert figures(bare, reference=write_lines(tmp_path)["reference"]) == figures(SYSTEM)


def test_documents_are_matched_by_their_source_whatever_their_order_and_ids():
    shuffled = [row | {"id": "x"} for row in reversed(SYSTEM)]
    _, other = docmt.evaluate({"a": SYSTEM, "b": shuffled}, metrics="bleu")
    assert (other.delta, other.p_value) == (0, 1)


def test_joining_segments_wins_a_system_nothing():
    joined = deepcopy(SYSTEM)
    for first, *rest in (row["segments"][1:5] for row in joined):
        first["translation"] = " ".join(segment["translation"] for segment in (first, *rest))
        first["covers"] = 4
        for segment in rest:
            segment["translation"] = ""
    found = docmt.evaluate({"plain": SYSTEM, "joined": joined}, by="position")
    assert {score.delta for score in found if score.baseline} == {0}


def test_a_system_that_copies_its_source_does_not_decide_the_target_language():
    rows = read_jsonl(ROOT / "examples/test-set.jsonl")
    systems = {
        side: [
            {"segments": [{"source": s["source"], "translation": s[side]} for s in r["segments"]]}
            for r in rows
        ]
        for side in ("source", "reference")
    }
    copying, human = docmt.evaluate(systems)
    assert (copying.target_lang, copying.score > 90, human.score) == ("de", True, 0)


def test_a_folder_is_one_system_only_if_its_files_differ(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", SYSTEM[:5])
    write_jsonl(tmp_path / "b.jsonl", SYSTEM[5:])
    assert figures(tmp_path) == figures(SYSTEM)
    write_jsonl(tmp_path / "c.jsonl", noisy_system(0.1)[5:])
    with pytest.raises(docmt.InputError, match="several translations of one test set"):
        docmt.evaluate(tmp_path)


def test_a_folder_of_lines_has_a_system_in_each_file_but_the_test_sets(tmp_path):
    test_set = write_lines(tmp_path)
    for name in ("step-1000.txt", "step-200.txt"):
        (tmp_path / name).write_text((tmp_path / "translation.txt").read_text())
    found = docmt.evaluate(tmp_path, metrics="bleu", **test_set)
    assert [score.system for score in found] == ["step-200", "step-1000", "translation"]


def test_each_pair_of_languages_is_scored_apart():
    chinese = translated(["今天天气很好。"], ["今天天气很好。"], target_lang="zh")
    german, other = docmt.evaluate([*SYSTEM, chinese], metrics="bleu")
    assert (german.score, german.documents) == (figures(SYSTEM)[0][1], 12)
    assert (other.target_lang, other.score) == ("zh", pytest.approx(100))


def test_segments_without_a_reference_are_left_out_for_every_system():
    extra = translated([None, None], ["Eins zwei.", "Drei vier."], id="new")
    bleu, omissions = docmt.evaluate([extra, *SYSTEM], metrics="bleu,omissions")
    assert (bleu.score, bleu.segments, omissions.segments) == (figures(SYSTEM)[0][1], 72, 74)


def test_systems_are_named_by_as_much_of_their_path_as_differs(tmp_path):
    names = ["a/out.jsonl", "b/out.jsonl", "b/best.v2.jsonl", "b/best.v2.jsonl"]
    paths = [write_jsonl(tmp_path / name, SYSTEM) for name in names]
    found = docmt.evaluate(paths, metrics="bleu", baseline=paths[1])
    assert [score.system for score in found] == ["a/out", "b/out", "best.v2", "best.v2 (4)"]
    assert [score.baseline for score in found] == ["b/out", None, "b/out", "b/out"]


def changed(field, value):
    return [
        SYSTEM[0] | {"segments": [s | {field: value} for s in SYSTEM[0]["segments"]]},
        *SYSTEM[1:],
    ]


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (SYSTEM[1:], {}, "b lacks the document '0' of a"),
        ([*SYSTEM, SYSTEM[3]], {}, "a lacks the document '3' of b"),
        (changed("reference", "Anders."), {}, "different references for the document '0'"),
        ([EN_DE | {"segments": STORY}], {}, "b holds no translations"),
        (SYSTEM, {"metrics": "blue"}, "no metric 'blue'; choose from bleu"),
        (SYSTEM, {"metrics": "blonde"}, "only for translations into English"),
        (SYSTEM, {"baseline": "c"}, "--baseline c is none of the systems: a, b"),
        (SYSTEM, {"by": "genre"}, "by.0: Input should be 'domain'"),
        (SYSTEM, {"target_lang": "fr"}, "translations in de, but --to is fr"),
        (SYSTEM, {"metrics": "ltcr", "source_lang": "fi"}, "-m spacy download fi_core_news_md"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, options, message):
    with pytest.raises(docmt.InputError, match=message):
        docmt.evaluate({"a": SYSTEM, "b": other}, **options)


def test_faults_in_files_are_named(tmp_path):
    test_set, system = write_lines(tmp_path), tmp_path / "translation.txt"
    with pytest.raises(docmt.InputError, match="omissions needs the source; give --source"):
        docmt.evaluate(system, reference=test_set["reference"], metrics="omissions")
    with pytest.raises(docmt.InputError, match="bleu needs references"):
        docmt.evaluate(system, source=test_set["source"], metrics="bleu")
    with pytest.raises(docmt.InputError, match="need a test set"):
        docmt.evaluate(system)
    system.write_text("One line.\n")
    with pytest.raises(docmt.InputError, match=r"has 1 lines, but .*source.txt has 72"):
        docmt.evaluate(system, **test_set)
    broken = write_jsonl(tmp_path / "broken.jsonl", SYSTEM)
    broken.write_text(broken.read_text() + '{"segments": [\n')
    with pytest.raises(docmt.InputError, match=r"broken\.jsonl, line 13"):
        docmt.evaluate(broken)


def test_comet_names_the_command_that_sets_it_up(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCMT_COMET_ENV", str(tmp_path / "none"))
    with pytest.raises(docmt.InputError, match="run: docmt setup comet"):
        docmt.evaluate(SYSTEM, metrics="comet")


def test_the_option_names_every_metric():
    listed = MetricSettings.model_fields["metrics"].description.replace(",", "").split()
    assert set(METRICS) <= set(listed)


@pytest.fixture
def run(tmp_path, engine):
    """Translates a story, whose references are what the fake engine writes but for a word."""
    segments = [{"source": text, "reference": f"{pseudo(text)} ja"} for text in STORY]
    rows = [EN_DE | {"segments": segments[:size]} for size in (3, 4, 5)]

    def run(rows=rows, **options):
        settings = load_settings(engine=ENGINE, **options)
        corpus = Corpus([write_jsonl(tmp_path / "in.jsonl", rows)], settings)
        folder = RunFolder(Location.of(tmp_path / "run"))
        return translate_corpus(corpus, folder, settings, LocalPool())

    return run


@pytest.fixture
def measured(monkeypatch):
    """The number of documents in each call for BLEU's statistics."""
    calls, measure = [], Bleu.measure
    monkeypatch.setattr(Bleu, "measure", lambda s, d, m: calls.append(len(d)) or measure(s, d, m))
    return calls


def test_a_run_is_scored_in_its_flow_and_never_again(run, tmp_path, measured, monkeypatch):
    monkeypatch.setattr(LocalPool, "measure", lambda self, jobs: iter(jobs and pytest.fail()))
    [score] = run(metrics="bleu").scores
    assert (score.system, score.segments, 80 < score.score < 100) == ("run", 12, True)
    assert json.loads((tmp_path / "run/run.json").read_text())["summary"]["scores"]
    assert run(metrics="bleu").scores == docmt.evaluate(tmp_path / "run", metrics="bleu") == [score]
    assert sum(measured) == 3


def test_metrics_can_be_added_to_a_finished_run(run, tmp_path, engine):
    assert run().scores == []
    engine.requests.clear()
    scores = run(metrics="bleu,ter").scores
    docmt.export(tmp_path / "run", tmp_path / "run.jsonl")
    assert scores == docmt.evaluate(tmp_path / "run.jsonl", metrics="bleu,ter")
    assert not engine.requests


def test_a_run_without_references_is_translated_and_not_scored(run, caplog):
    summary = run([EN_DE | {"segments": STORY}], metrics="bleu,omissions")
    assert summary.flawless and [score.metric for score in summary.scores] == ["omissions"]
    assert "bleu needs references" in caplog.text


def test_an_unknown_metric_is_refused_before_anything_is_translated(run, engine):
    with pytest.raises(docmt.InputError, match="no metric"):
        run(metrics="blue")
    assert not engine.requests


def test_damaged_statistics_are_measured_again(run, tmp_path):
    scores = run(metrics="bleu").scores
    for file in (tmp_path / "run/statistics").iterdir():
        file.write_bytes(b"damaged")
    assert docmt.evaluate(tmp_path / "run", metrics="bleu") == scores


def test_an_unfinished_run_is_not_scored(run, tmp_path):
    with pytest.raises(docmt.InputError, match="is unfinished"):
        docmt.evaluate(ROOT / "tests/pipelines/format-1/run")
    run()
    next((tmp_path / "run/parts").iterdir()).unlink()
    with pytest.raises(docmt.InputError, match="is unfinished"):
        docmt.evaluate(tmp_path / "run")
