"""Files as people save them, in and out."""

import datetime
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docmt
from docmt.pipelines.formats import source
from tests.fakes import asked, pseudo
from tests.samples import STORY, read_jsonl, sentences, write_jsonl


@pytest.fixture
def through(translate_files, tmp_path):
    """The bytes that come out for the bytes of a file."""

    def through(content, name="in.txt", **options):
        (tmp_path / name).write_bytes(content)
        translate_files(tmp_path / name, tmp_path / f"out-{name}", **options)
        return (tmp_path / f"out-{name}").read_bytes()

    return through


class TestText:
    @pytest.mark.parametrize(
        "text",
        [
            "One line.\nAnother line.\n",
            "One line.\r\nAnother line.\r\n",
            "No final newline.",
            "\n\n  Indented line.  \n\t\n\tTabbed line.\n\n",
            "",
            " \n",
        ],
    )
    def test_layout_is_kept(self, through, text):
        assert through(text.encode()) == pseudo(text).encode()

    def test_a_bom_changes_nothing(self, through):
        assert through("\ufeffOne line.\r\n".encode()) == through(b"One line.\r\n")

    @pytest.mark.parametrize("odd", ["\u2028", "\x85", "\f", "\r"])
    def test_only_a_line_feed_ends_a_line(self, through, engine, odd):
        assert through(f"One{odd}line.\nAnother.\n".encode()).count(b"\n") == 2
        assert asked(engine.requests[0].messages) == f"One{odd}line."

    def test_a_file_from_an_old_mac_is_not_taken_for_one_line(self, through):
        with pytest.raises(docmt.InputError, match="CR alone"):
            through(b"One.\rTwo.\r")

    def test_lines_without_words_cost_no_request(self, through, engine):
        text = "https://example.org/a\n1,250.50\n😀 👍🏽 ℹ️\n***\n<br>\n".encode()
        assert through(text) == text
        assert engine.requests == []

    def test_a_failed_line_keeps_its_source_and_a_raw_reply_stays_one_line(self, through, engine):
        engine.script = lambda request: ""
        assert through(b"Not done.\n") == b"Not done.\n"
        engine.script = lambda request: "Eins\n\nZwei"
        assert through(b"One.\n", checks=False) == b"Eins Zwei\n"

    @pytest.mark.parametrize(
        ("encoding", "offset"), [("cp1252", 7), ("utf-16", 0), ("utf-16-le", 14)]
    )
    def test_another_encoding_must_be_named(self, through, encoding, offset):
        content = "The café is shut.\n".encode(encoding)
        with pytest.raises(docmt.InputError, match=rf"in\.txt: offset {offset} .*--encoding"):
            through(content)
        assert through(content, encoding=encoding) == pseudo("The café is shut.\n").encode()

    def test_utf_16_that_would_pass_for_utf_8_is_refused(self, through):
        with pytest.raises(docmt.InputError, match="offset 1 is a NUL"):
            through("Plain.".encode("utf-16-le"))

    def test_the_offset_is_right_far_into_a_file(self, through):
        with pytest.raises(docmt.InputError, match="offset 3000001 "):
            through(b"a" + "é".encode() * 1_500_000 + b"\xff")

    def test_a_document_past_the_limit_is_refused(self, through, monkeypatch):
        monkeypatch.setattr(source, "LARGEST_DOCUMENT", 100)
        with pytest.raises(docmt.InputError, match="over 100 characters"):
            through(b"A line.\n" * 20)

    def test_hard_wrapped_text_is_named_or_reflowed(self, through, caplog):
        lines = [
            "The night train left Vienna twenty minutes late and",
            "nobody in the last carriage seemed to mind, least of",
            "all the conductor.",
        ]
        text = "# Title\n" + "\n".join(lines) + "\n- one item\n- another\n"
        through(text.encode())
        assert "in.txt looks hard-wrapped" in caplog.text
        joined = f"# Title\n{' '.join(lines)}\n- one item\n- another\n"
        assert through(text.encode(), reflow=True) == pseudo(joined).encode()

    def test_sentences_as_units_know_their_paragraph(self, translate):
        text = f"{STORY[0]}  {STORY[1]}\n\n{STORY[2]}\n"
        document = translate(text, strategy="past")
        assert [(s.source, s.paragraph) for s in document.segments] == list(
            zip(STORY, [0, 0, 1], strict=False)
        )
        assert document.translation == pseudo(text)

    def test_sentences_are_spaced_as_the_target_language_spaces_them(self, translate, engine):
        options = {"unit": "sentence", "checks": False}
        engine.script = lambda request: "好。"
        assert translate("Good. Fine.", target_lang="zh", **options).translation == "好。好。"
        engine.script = lambda request: "Gut."
        assert translate("好。行。", source_lang="zh", **options).translation == "Gut. Gut."

    @given(
        st.lists(st.sampled_from([*"ab. \t\n\u2028\f", "\r\n", "Yes. "])).map("".join),
        st.sampled_from(["paragraph", "sentence"]),
    )
    def test_only_the_words_change(self, translate, engine, text, unit):
        engine.script = lambda request: asked(request.messages).upper()
        assert translate(text, unit=unit, checks=False).translation == text.upper()


class TestLineAligned:
    @pytest.fixture
    def options(self, tmp_path):
        (tmp_path / "index.tsv").write_text("news\ta\r\nnews\ta\r\nnews\ta\r\ntalk\tb\r\nnews\ta")
        (tmp_path / "reference.de").write_text("R0\n\nR1\nR2\nR3\n")
        (tmp_path / "source.en").write_text(f"{STORY[0]}\n\n{STORY[1]}\n{STORY[2]}\n{STORY[3]}\n")
        return {"documents": tmp_path / "index.tsv", "reference": tmp_path / "reference.de"}

    def test_lines_become_documents_with_references(self, translate_files, tmp_path, options):
        translate_files(tmp_path / "source.en", tmp_path / "out.jsonl", **options)
        rows = read_jsonl(tmp_path / "out.jsonl")
        assert [(r["id"], r["domain"], [s["reference"] for s in r["segments"]]) for r in rows] == [
            ("a", "news", ["R0", "", "R1"]),
            ("b", "talk", ["R2"]),
            ("a", "news", ["R3"]),
        ]

    def test_as_many_lines_come_out(self, translate_files, tmp_path, options):
        translate_files(tmp_path / "source.en", tmp_path / "out.de", strategy="past", **options)
        assert (tmp_path / "out.de").read_text() == pseudo((tmp_path / "source.en").read_text())

    def test_files_of_different_lengths_are_refused(
        self, translate_files, tmp_path, options, engine
    ):
        options["reference"].write_text("R0\nR1\n")
        with pytest.raises(docmt.InputError, match=r"source\.en has 5, .*reference\.de has 2"):
            translate_files(tmp_path / "source.en", tmp_path / "out.de", **options)
        assert engine.requests == []


class TestJsonl:
    @pytest.fixture
    def rows_through(self, through):
        def rows_through(rows, **options):
            content = "".join(json.dumps(row) + "\n" for row in rows).encode()
            return list(map(json.loads, through(content, "in.jsonl", **options).splitlines()))

        return rows_through

    def test_every_document_comes_out_once_in_order_with_its_fields(self, rows_through):
        extras = [
            {"id": "a"},
            {"id": "a"},
            {"id": 7},
            {"id": "7"},
            {"x": None},
            {"x": [1.0, "y"]},
            {},
            {},
        ]
        rows = [
            extra | {"segments": STORY[: 1 + n % 2 * (n < 6)]} for n, extra in enumerate(extras)
        ]
        out = rows_through([*rows, {"segments": []}])

        assert [{k: v for k, v in row.items() if k in ("id", "x")} for row in out] == [*extras, {}]
        assert [[s["source"] for s in row["segments"]] for row in out] == [
            *(r["segments"] for r in rows),
            [],
        ]

    def test_output_is_valid_input(self, rows_through, engine):
        out = rows_through(
            [{"text": f"{STORY[0]}\n\n{STORY[1]}"}, {"segments": [" Hi there ", "7", ""]}]
        )
        engine.requests.clear()

        assert out[0]["translation"] == pseudo(out[0]["text"])
        assert out[1]["segments"][0]["translation"] == pseudo(" Hi there ")
        assert rows_through(out) == out
        assert engine.requests == []

    def test_a_reviewer_may_correct_or_blank_a_translation(self, rows_through, engine):
        engine.script = lambda request: (
            "" if asked(request.messages) == STORY[0] else pseudo(STORY[1])
        )
        [row] = rows_through([{"text": "\n".join(STORY[:2])}])
        assert row["segments"][0]["translation"] is None
        row["segments"][0]["translation"], row["segments"][1]["translation"] = "Von Hand.", ""

        [row] = rows_through([row])
        assert [(s["status"], s["flags"]) for s in row["segments"]] == [("kept", []), ("ok", [])]
        assert row["translation"] == f"Von Hand.\n{pseudo(STORY[1])}"

    def test_a_text_with_a_translation_from_outside_keeps_it(self, rows_through):
        [row] = rows_through([{"text": "One.\nTwo.", "translation": "Eins und zwei."}])
        assert (row["translation"], row["segments"][0]["status"]) == ("Eins und zwei.", "kept")

    def test_unreadable_lines_are_named_and_spare_the_others(self, translate_files, tmp_path):
        stale = {"text": "New.", "segments": [{"source": "Old.", "span": {"start": 0, "end": 4}}]}
        bad = [
            '{"segments": ["cut',
            "[1]",
            '{"id": 1}',
            '{"segments": [{"source": "x", "covers": 99999999999999999999}]}',
            '{"text": "\\ud800"}',
            "[" * 9999,
            json.dumps(stale),
        ]
        (tmp_path / "in.jsonl").write_text(
            "\n".join(['{"text": "Fine."}', "", *bad, '{"text": "Too."}'])
        )
        summary = translate_files(tmp_path / "in.jsonl", tmp_path / "out.jsonl")

        assert [row["text"] for row in read_jsonl(tmp_path / "out.jsonl")] == ["Fine.", "Too."]
        assert [p.partition(", line ")[2].partition(":")[0] for p in summary.problems] == list(
            "3456789"
        )
        assert not summary.flawless

    def test_indented_json_is_refused_with_the_cause(self, through):
        with pytest.raises(docmt.InputError, match="one whole JSON document on a line"):
            through(json.dumps([{"segments": STORY}], indent=2).encode(), "in.json")

    def test_the_options_languages_win_unless_the_row_holds_another(self, rows_through):
        assert (
            rows_through([{"text": "Hi.", "source_lang": "?", "target_lang": "fr"}])[0][
                "target_lang"
            ]
            == "de"
        )
        for field in ("reference", "translation"):
            with pytest.raises(docmt.InputError, match=f"line 1: it has {field}s in fr"):
                rows_through(
                    [{"target_lang": "fr", "segments": [{"source": "Hi.", field: "Salut."}]}]
                )
        with pytest.raises(docmt.InputError, match="give --from"):
            rows_through([{"text": "Hi."}], source_lang=None)

    def test_the_blank_cells_of_a_table_are_nothing(self, rows_through):
        blanks = {"translation": "", "status": "", "flags": None, "edits": None}
        rows = [
            {"text": "Hi.", "segments": None, "target_lang": ""},
            {"text": None, "segments": [{"source": "Hi."} | blanks]},
        ]
        assert [row["segments"][0]["status"] for row in rows_through(rows)] == ["ok", "ok"]

    def test_gzip(self, through):
        out = through(gzip.compress(b'{"text": "Hi there."}\n'), "in.jsonl.gz")
        assert json.loads(gzip.decompress(out))["translation"] == pseudo("Hi there.")

    def test_a_document_of_20000_segments(self, rows_through):
        sources = sentences(20_000)
        [row] = rows_through([{"segments": sources}], window=100, checks=False)
        assert [segment["translation"] for segment in row["segments"]] == list(map(pseudo, sources))


class TestParquet:
    def test_a_table_from_elsewhere_and_our_own_give_the_same(self, translate_files, tmp_path):
        table = pa.table(
            {
                "id": [1, 2],
                "segments": [STORY[:2], STORY[2:3]],
                "day": [datetime.date(2020, 1, 2), None],
            }
        )
        pq.write_table(table, tmp_path / "in.parquet")
        translate_files(tmp_path / "in.parquet", tmp_path / "direct.jsonl")
        translate_files(tmp_path / "in.parquet", tmp_path / "own.parquet")
        translate_files(tmp_path / "own.parquet", tmp_path / "again.jsonl")

        rows = read_jsonl(tmp_path / "direct.jsonl")
        assert [(row["id"], row["day"]) for row in rows] == [(1, "2020-01-02"), (2, None)]
        assert read_jsonl(tmp_path / "again.jsonl") == rows

    def test_a_damaged_file_is_named(self, through):
        with pytest.raises(docmt.InputError, match=r"in\.parquet cannot be read as Parquet"):
            through(b"PAR1 and no more", "in.parquet")


class TestFolders:
    def test_a_tree_gives_the_same_tree(self, translate_files, tmp_path):
        write_jsonl(tmp_path / "in/deep/a.jsonl", [{"text": STORY[0]}])
        for name, text in {
            "b.txt": STORY[1],
            "empty.jsonl": "",
            "empty.txt": "",
            "logo.png": "x",
            ".hidden.txt": "x",
        }.items():
            (tmp_path / "in" / name).write_text(text)
        for _ in range(2):  # the second time, the output lies inside the input already
            translate_files(tmp_path / "in", tmp_path / "in/de")

        written = {
            str(p.relative_to(tmp_path / "in/de")) for p in (tmp_path / "in/de").rglob("*.*")
        }
        assert written == {"deep/a.jsonl", "b.txt", "empty.jsonl", "empty.txt"}
        assert (tmp_path / "in/de/b.txt").read_text() == pseudo(STORY[1])

    @pytest.mark.parametrize(
        ("source", "output"),
        [
            ("in/a.txt", "in/a.txt"),
            ("in/a.txt", "link.txt"),
            ("in/a.txt", "in"),
            ("in", "in"),
            ("in", "in/a.txt"),
        ],
    )
    def test_the_input_is_never_overwritten(self, translate_files, tmp_path, source, output):
        (tmp_path / "in").mkdir()
        for name in ("a.txt", "b.txt"):
            (tmp_path / "in" / name).write_text(STORY[0])
        (tmp_path / "link.txt").symlink_to(tmp_path / "in/a.txt")
        with pytest.raises(docmt.InputError, match="overwrite"):
            translate_files(tmp_path / source, tmp_path / output)
        assert (tmp_path / "in/a.txt").read_text() == STORY[0]

    def test_a_private_output_file_stays_private(self, through, tmp_path):
        (tmp_path / "out-in.txt").touch(mode=0o600)
        through(b"Hello.")
        assert (tmp_path / "out-in.txt").stat().st_mode & 0o777 == 0o600

    def test_a_format_that_plain_text_would_wreck_is_refused(self, through):
        with pytest.raises(docmt.InputError, match=r"not read \.csv files"):
            through(b"id,text\n1,Hi\n", "in.csv")
