import json

import pytest

import docmt
from tests.samples import EN_DE, public, write_jsonl

PAPER = {
    "bm25": ([0.22, 0.26, 0.28, 0.28, 0.29, 0.29], 0.06),
    "cosine": ([0.12, 0.17, 0.19, 0.23, 0.24, 0.25], 0.03),
    "random": ([0.52, 0.52, 0.52, 0.52, 0.51, 0.51], 0.05),
}


def talk(topic, reference=None, length=30):
    return {"segments": [{"source": topic, "reference": reference}] * length} | EN_DE


@pytest.mark.parametrize("scorer", PAPER)
@pytest.mark.models
def test_the_error_rates_on_ted_are_near_the_papers(scorer):
    rows = docmt.probe_merged(public("data/ted/en-fr.jsonl"), [scorer])
    expected, tolerance = PAPER[scorer]
    assert [row.error_rate for row in rows] == pytest.approx(expected, abs=tolerance)
    assert rows[0].merged_documents == 660


def test_rates_where_the_source_tells_the_documents_apart(tmp_path):
    def rows(*references):
        talks = map(talk, ["Camels.", "Quartz."], references)
        return docmt.probe_merged(write_jsonl(tmp_path / "in.jsonl", talks), ["bm25"], k=40)

    agreeing, confused = rows("Kamele.", "Quarz."), rows("Dinge.", "Dinge.")
    assert [(row.error_rate, row.cover_rate) for row in agreeing] == [(0, 1)] * 40
    assert (agreeing[0].kendall_tau, agreeing[39].filled) == (pytest.approx(1), 29 / 40)
    assert confused[39].target_error_rate == pytest.approx(0.5, abs=0.1)
    assert confused[39].kendall_tau is None


def test_the_command_prints_a_table_or_json(command, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [talk("Camels."), talk("Short.", length=29), talk("Bees.")])
    probe = ("probe", "merged", "in.jsonl", "--scorer", "bm25,random", "-k", 2)
    rows = json.loads(command(*probe, "--json").stdout)

    assert [(row["scorer"], row["k"]) for row in rows] == [
        (scorer, k) for scorer in ("bm25", "random") for k in (1, 2)
    ]
    assert (rows[0]["error_rate"], rows[0]["cover_rate"], rows[0]["merged_documents"]) == (
        0,
        None,
        10,
    )
    assert command(*probe).stdout.splitlines()[1].split() == ["bm25", "1", "0.00", "1.00", *"---"]


@pytest.mark.parametrize(
    ("talks", "message"),
    [
        ([talk("Camels."), talk("Bees.", length=29)], "needs two documents of 30"),
        ([talk("Camels."), talk("Bees.") | {"target_lang": "fr"}], "one pair at a time"),
    ],
)
def test_input_that_cannot_be_probed(tmp_path, talks, message):
    with pytest.raises(docmt.InputError, match=message):
        docmt.probe_merged(write_jsonl(tmp_path / "in.jsonl", talks), ["bm25"])
