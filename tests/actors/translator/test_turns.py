"""Retries, pieces, and turns of several segments."""

import pytest

import docmt
from docmt.actors.translator.engines.interface import Overflow, Reply
from tests.fakes import asked, completion, pseudo
from tests.samples import STORY, public, read_jsonl, sentences


def test_each_retry_is_different_and_there_are_few(translate, engine):
    engine.script = lambda r: "" if asked(r.messages) == STORY[1] else pseudo(STORY[0])
    segment = translate({"segments": STORY[:2]}).segments[1]

    assert (segment.translation, segment.status, segment.flags) == (None, "failed", ["empty"])
    retries = engine.requests[1:]
    assert len(retries) == len({str(r.messages) for r in retries}) == 3
    assert [r.temperature for r in retries] == [0, 0.3, 0.7]


def test_a_rejected_reply_and_its_reminder_stay_out_of_the_history(translate, engine):
    replies = iter(["I'm sorry, but I cannot help with that request.", *map(pseudo, STORY)])
    engine.script = lambda request: next(replies)
    translate({"segments": STORY[:2]})

    first, _, second = engine.requests
    assert second.messages[:-1] == [
        *first.messages,
        {"role": "assistant", "content": pseudo(STORY[0])},
    ]


def test_a_reply_that_ran_out_of_tokens_gets_more(translate, engine):
    engine.script = lambda r: pseudo(STORY[0]) if r.max_tokens > 1000 else Reply("", cut_off=True)
    assert translate(STORY[0]).segments[0].status == "ok"


def test_a_link_that_the_model_loses_is_hidden_from_it(translate, engine):
    source = "The full timetable is at https://rail.example/night for everyone."
    engine.script = lambda r: pseudo(asked(r.messages)).replace("https://rail.example/night", "")

    assert translate(source).translation == pseudo(source)
    assert "[X1]" in asked(engine.requests[-1].messages)


def test_a_model_that_loses_markers_too_is_given_the_text_around_them(translate, engine):
    source = "The full timetable is at {link} for everyone to read."
    engine.script = lambda r: pseudo(asked(r.messages)).replace("{link}", "").replace("[", "")
    [segment] = translate(source).segments

    assert (segment.translation, segment.flags) == (
        pseudo(source),
        ["translated around protected text"],
    )


def test_spans_that_the_input_names_are_protected_too(translate):
    segment = {
        "source": "Open Night Mode to dim the screen.",
        "protected": [{"start": 5, "end": 15}],
    }
    assert "Night Mode" in translate({"segments": [segment]}).segments[0].translation


def test_a_model_that_drops_sentences_is_given_one_at_a_time(translate, engine):
    engine.script = lambda r: pseudo(asked(r.messages).partition(". ")[0].rstrip(".") + ".")
    assert translate(" ".join(STORY)).translation == pseudo(" ".join(STORY))


def test_an_over_long_segment_is_cut_at_sentence_ends_and_stays_one(translate, engine):
    long = " ".join(sentences(3500))
    document = translate({"segments": [STORY[0], long, STORY[1]]}, strategy="past")

    assert len(long) > 200_000
    assert [s.translation for s in document.segments] == [
        pseudo(s.source) for s in document.segments
    ]
    assert all(
        asked(r.messages).endswith(".") and len(str(r.messages)) < 13_000 for r in engine.requests
    )


def test_context_that_the_engine_has_no_room_for_is_shed(translate, engine):
    def small_context(request):
        if len(request.messages) > 4:
            raise Overflow
        return pseudo(asked(request.messages))

    engine.script = small_context
    document = translate({"segments": STORY}, strategy="multi-turn")

    assert {s.status for s in document.segments} == {"ok"}
    assert engine.requests[-1].messages[-2]["content"] == pseudo(STORY[3])


def test_without_checks_replies_are_raw(translate, engine):
    engine.script = lambda request: "Sure!\n\n```Hallo```"
    [segment] = translate({"segments": ["Hello"]}, checks=False).segments
    assert (segment.translation, segment.status, len(engine.requests)) == (
        "Sure!\n\n```Hallo```",
        "ok",
        1,
    )


def test_a_fault_in_one_document_spares_the_others(translate, engine):
    engine.script = lambda r: 1 / 0 if asked(r.messages) == STORY[1] else pseudo(asked(r.messages))
    documents = translate(STORY[:3])

    assert [d.segments[0].status for d in documents] == ["ok", "failed", "ok"]
    assert "ZeroDivisionError" in documents[1].segments[0].flags[0]


class TestSingleTurn:
    SEGMENTS = (STORY[0], "***", STORY[1], STORY[2])

    @staticmethod
    def run_together(request):
        return pseudo(asked(request.messages)).replace("\n\n", " ")

    def test_a_reply_is_divided_by_its_lines(self, translate, engine):
        document = translate({"segments": self.SEGMENTS}, strategy="single-turn")

        assert [s.translation for s in document.segments] == list(map(pseudo, self.SEGMENTS))
        assert [s.status for s in document.segments] == ["ok", "copied", "ok", "ok"]
        assert len(engine.requests) == 1

    def test_one_that_cannot_be_covers_them_all_and_is_valid_input(self, translate, engine):
        engine.script = self.run_together
        document = translate({"segments": self.SEGMENTS}, strategy="single-turn")

        assert [s.translation for s in document.segments] == [
            pseudo(" ".join(self.SEGMENTS)),
            "",
            "",
            "",
        ]
        assert document.segments[0].covers == 4
        assert translate(document).to_json() == document.to_json()
        assert len(engine.requests) == 1

    def test_text_that_must_keep_its_lines_is_done_again_in_halves(self, translate, engine):
        engine.script = self.run_together
        text = "\n".join(self.SEGMENTS)
        assert translate(text, strategy="single-turn").translation == pseudo(text)

    def test_as_many_lines_are_no_proof_if_they_have_shifted(self, translate, engine):
        sources = [STORY[0], "Yes.", " ".join(STORY[1:4])]
        shifted = [f"{STORY[0]} Yes.", " ".join(STORY[1:3]), STORY[3]]
        engine.script = lambda request: pseudo("\n".join(shifted))
        assert translate({"segments": sources}, strategy="single-turn").segments[0].covers == 3


def test_the_shared_cases_of_replies(server):
    for case in read_jsonl(public("cases/replies.jsonl")):
        server.script = lambda body, case=case: completion(case["reply"], case["finish_reason"])
        row = {key: case[key] for key in ("source_lang", "target_lang")} | {
            "segments": [case["source"]]
        }
        [segment] = docmt.translate(row, endpoint=server.url).segments
        right = {
            "accept": (segment.status, segment.translation) == ("ok", case["reply"]),
            "reject": segment.status == "failed",
            "repair-or-reject": segment.translation in (None, case.get("translation")),
            "flag": segment.status == "flagged",
        }
        assert right[case["expect"]], (case["name"], segment)


@pytest.mark.parametrize("strategy", ["segment", "multi-turn", "source-primed"])
def test_replaying_a_real_models_replies(translate, engine, strategy):
    """First attempts get Qwen's own reply, commentary and all; retries get nothing."""
    rows = read_jsonl(public(f"data/llm-outputs/qwen.en-de.{strategy}.jsonl"))
    rejected = 0
    for row in rows:
        replies = {s["source"].strip(): s.pop("translation") for s in row["segments"]}
        engine.requests.clear()
        engine.script = lambda r, replies=replies: (
            "" if r.temperature else replies.get(asked(r.messages), "")
        )
        segments = translate(row, strategy=strategy).segments

        delivered = {s.translation.strip() for s in segments if s.status in ("ok", "flagged")}
        history = {
            m["content"] for r in engine.requests for m in r.messages if m["role"] == "assistant"
        }
        assert history <= delivered
        assert not any("\n" in text or "`" in text for text in delivered)
        rejected += sum(s.status == "failed" for s in segments)
    assert 5 < rejected < 60
