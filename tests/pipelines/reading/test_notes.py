"""`--notes`, and the pool that condenses notes."""

import pytest

import docmt
from docmt.actors import background
from docmt.actors.background.parts import thirds
from docmt.actors.translator.engines.interface import Reply
from tests.fakes import ENGINE
from tests.samples import EN_DE, MINI_LM, STORY, T5, read_jsonl, write_jsonl

TOPICS = [
    "Dromedaries store fat in their humps and cross the desert for days without water. Traders "
    "have loaded these camels with salt and gold since ancient times, in caravans of hundreds.",
    "Quartz crystals rotate polarised light, and vibrate steadily under an electric current. "
    "Watchmakers therefore cut thin slices of the mineral to keep time in cheap wrist watches.",
    "Honey bees dance inside the hive to tell other workers where flowers are blooming. The angle "
    "of the dance gives the direction of the nectar, and its length gives the distance to fly.",
]
LONG = " ".join(TOPICS)


@pytest.fixture
def joined(translate_files, tmp_path):
    def joined(table):
        rows = [{"id": "a", "segments": STORY[:3]}, {"id": 7, "segments": STORY[2:]}]
        (tmp_path / "notes.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        source, out = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
        translate_files(source, out, notes=tmp_path / "notes.csv")
        return [s.get("note") for row in read_jsonl(out) for s in row["segments"]]

    return joined


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("document,segment,note\na,1,x\n7,0,y\n", [None, "x", None, "y", None, None]),
        ("ID;Segment;Comment\r\na;1;x, z\r\n".encode("utf-16"), [None, "x, z", *[None] * 4]),
        (f"source\tnote\n{STORY[2]}\tx\n", [None, None, "x", "x", None, None]),
        ("document,segment,note\n7,,all\n7,2,own\n", [None] * 3 + ["all", "all", "all\nown"]),
        ('document,segment,note,by\na,0,"two\nlines",me\na,1,,me\n', ["two\nlines", *[None] * 5]),
    ],
)
def test_rows_name_their_segments(joined, table, expected):
    assert joined(table) == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,1,x\n", "must name the columns"),
        ("document,segment,note\na,1,x\na,3,y\n", "line 3: there is no segment 3"),
        ("document,segment,note\na,first,x\n", "line 2 has 'first'"),
        ("document,segment,note\na,1,x, and y\n", "line 2 has more columns"),
        ("document,segment,note\na,0,x\n,1,y\n", "line 3: several documents have that number"),
        ("document,segment_id,note\na,1,x\n", "if the column 'segment id' says where"),
        ("document,note\nb,x\n", "no row names a segment"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(joined, engine, table, message):
    with pytest.raises(docmt.InputError, match=message):
        joined(table)
    assert not engine.requests


@pytest.mark.parametrize("strategy", ["auto", "paragraph"])
@pytest.mark.parametrize(
    "row", ["segment,note\n1", "paragraph,note\n1", f"source,note\n{STORY[2]}"]
)
def test_in_raw_text_a_row_finds_its_place_however_that_is_cut(translate, tmp_path, strategy, row):
    (table := tmp_path / "notes.csv").write_text(f"{row},Bees.")
    document = translate(
        f"{STORY[0]} {STORY[1]}\n\n{STORY[2]} {STORY[3]}", notes=table, strategy=strategy
    )
    noted = " ".join(segment.source for segment in document.segments if segment.note)
    assert noted in (STORY[2], f"{STORY[2]} {STORY[3]}")


def test_notes_reach_the_model_from_python_too(translate, engine, tmp_path):
    (table := tmp_path / "notes.tsv").write_text("segment\tnote\tsection\n1\tA coach.\tTrains\n")
    twice = translate(translate({"segments": STORY}, notes=table), notes=table, retranslate=True)
    assert (twice.segments[1].note, twice.segments[1].section) == ("A coach.", "Trains")
    assert "A coach." in engine.requests[1].messages[-1]["content"]


class Counting(background.Condenser):
    seen = []  # noqa: RUF012

    def __init__(self, model, on_gpu):
        pass

    def condense(self, notes, language):
        Counting.seen += notes
        return [f"gist of {note[:6]}" for note in notes]


def test_each_distinct_note_is_condensed_once_even_over_two_attempts(
    translate_files, engine, tmp_path, monkeypatch
):
    monkeypatch.setattr(Counting, "seen", [])
    monkeypatch.setattr(background.CondenserCard, "load", lambda card, gpu: Counting(card, gpu))
    rows = [
        {"id": n, "segments": [{"source": STORY[n % 5], "note": TOPICS[n % 3]}]} for n in range(30)
    ]
    source, out = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"

    def dead(request) -> Reply:
        raise docmt.EngineError("down")

    engine.script = dead
    with pytest.raises(docmt.EngineError):
        translate_files(source, out, background="keyphrases", condenser=MINI_LM)
    engine.script = None
    translate_files(source, out, background="keyphrases", condenser=MINI_LM)

    assert sorted(Counting.seen) == sorted(TOPICS)
    prompts = [request.messages[-1]["content"] for request in engine.requests]
    assert all("gist of" in prompt and "store fat" not in prompt for prompt in prompts)
    [segment] = read_jsonl(out)[1]["segments"]
    assert (segment["note"], segment["condensed_note"]) == (TOPICS[1], "gist of Quartz")


def condensed(form, model, notes):
    rows = [{"source": STORY[0], "note": note} for note in notes]
    document = docmt.translate(
        {"segments": rows}, engine=ENGINE, background=form, condenser=model, **EN_DE
    )
    return [segment.condensed_note for segment in document.segments]


def test_keyphrases_are_three_of_four_words():
    long, short, odd = condensed("keyphrases", MINI_LM, [LONG, "Not a noun.", "... !"])
    phrases = [phrase.split() for phrase in long.split(", ")]
    assert [*map(len, phrases)] == [4, 4, 4]
    assert all(word in LONG for phrase in phrases for word in phrase)
    assert (short, odd) == ("Not a noun.", "... !")


def test_keyphrases_by_part_are_two_of_three_words_from_each_third():
    assert thirds(LONG, "en") == TOPICS
    phrases = [p.split() for p in condensed("keyphrases-by-part", MINI_LM, [LONG])[0].split(", ")]
    assert [*map(len, phrases)] == [3] * 6
    assert all(word in TOPICS[n // 2] for n, phrase in enumerate(phrases) for word in phrase)


def test_a_summary_is_shorter_and_has_something_of_each_third():
    note = " ".join(f"{topic} {topic.partition('. ')[2]}" for topic in TOPICS)
    summary, short = condensed("summary", T5, [note, TOPICS[0]])
    assert len(summary) < 0.7 * len(note)
    for words in (("dromedar", "camel"), ("quartz", "watch"), ("bees", "nectar")):
        assert any(word in summary.lower() for word in words)
    assert short == TOPICS[0]
    with pytest.raises(docmt.InputError, match="sequence-to-sequence"):
        condensed("summary", MINI_LM, [note])
