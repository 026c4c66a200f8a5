"""`--previous`, several targets, and languages that are detected."""

import logging
import random

import pytest

import docmt
from tests.fakes import asked, pseudo
from tests.samples import MINI_LM, STORY, TWO_TOPICS, read_jsonl, sentences, write_jsonl

GERMAN = "Der Nachtzug hat Wien mit zwanzig Minuten Verspätung verlassen, und niemand hat sich beschwert."


def sent(engine):
    texts, engine.requests[:] = [asked(request.messages) for request in engine.requests], []
    return texts


@pytest.mark.parametrize("suffix", [".txt", ".md"])
def test_editing_one_sentence_in_a_hundred_sends_no_more(translate_files, engine, tmp_path, suffix):
    chance, own, fresh = random.Random(0), sentences(2000), sentences(20, seed=1)
    paragraphs = [own[at : at + 5] for at in range(0, 2000, 5)]
    source, first, out = (tmp_path / name for name in (f"a{suffix}", "a.jsonl", f"b{suffix}"))
    source.write_text("\n\n".join(map(" ".join, paragraphs)))
    translate_files(source, first, strategy="segment")
    for sentence in fresh[:15]:
        chance.choice(paragraphs)[chance.randrange(5)] = sentence
    paragraphs.insert(100, fresh[15:])
    paragraphs[:40] = paragraphs[20:40] + paragraphs[:20]
    source.write_text(text := "\n\n".join(map(" ".join, paragraphs)))
    sent(engine)

    translate_files(source, out, previous=first, strategy="segment")

    assert 20 <= " ".join(sent(engine)).count("Note ") <= 40
    assert out.read_text() == pseudo(text)


def test_a_reviewers_corrections_come_back_from_xliff(translate_files, engine, tmp_path):
    source, review, out = (tmp_path / name for name in ("a.md", "review.xlf", "b.md"))
    source.write_text(
        "Run `make` **now**.[^1] It is late.\n\nIt was the winter of 1984 in Vienna.\n\n[^1]: Or later.\n"
    )
    engine.script = lambda request: pseudo(asked(request.messages)).replace("1984", "Jahr")
    translate_files(source, review)
    xliff = review.read_text()
    assert '<note from="docmt">number missing</note>' in xliff
    review.write_text(xliff.replace(f'<g id="2">{pseudo("now")}</g>', '<g id="2">SOFORT</g>'))
    source.write_text(f"{STORY[0]}\n\n" + source.read_text().replace("`make`", "`ninja`"))
    sent(engine)

    summary = translate_files(source, out, previous=review, glossary={"now": "jetzt"})

    assert "`ninja` **SOFORT**.[^1]" in out.read_text()
    assert (sent(engine), summary.segments["kept"]) == ([STORY[0]], 3)


def test_a_changed_segment_is_translated_in_its_context(translate, engine, tmp_path):
    old = [{"source": s, "translation": f"Satz {n}."} for n, s in enumerate(STORY)]
    previous = write_jsonl(tmp_path / "old.jsonl", [{"target_lang": "de", "segments": old}])
    translate({"segments": [*STORY[:4], "Then it snowed."]}, previous=previous)
    [request] = engine.requests
    assert "Satz 3." in str(request.messages)


def test_a_sentence_that_recurs_keeps_the_translation_of_its_place(translate, tmp_path):
    pairs = [
        ("The lamp.", "Die Lampe."),
        ("It is red.", "Sie ist rot."),
        ("The car.", "Das Auto."),
        ("It is red.", "Es ist rot."),
    ]
    old = [{"source": source, "translation": translation} for source, translation in pairs]
    rows = [
        {"id": 1, "target_lang": "fr", "segments": old[:2]},
        {"id": 1, "target_lang": "de", "segments": old},
    ]
    moved = pairs[2:] + pairs[:2]
    document = translate(
        {"id": 1, "segments": [s for s, _ in moved]},
        previous=write_jsonl(tmp_path / "old.jsonl", rows),
    )
    assert [(s.source, s.translation) for s in document.segments] == moved


def test_a_run_can_be_its_own_previous(engine, tmp_path):
    from docmt.pipelines.configuration import load_settings
    from docmt.pipelines.pools.local import LocalPool
    from docmt.pipelines.reading.corpus import Corpus
    from docmt.pipelines.storage import Location
    from docmt.pipelines.translation.run import translate_corpus
    from docmt.pipelines.writing.run_folder import RunFolder

    for story, previous in ((STORY[:4], None), (STORY, tmp_path / "run")):
        (tmp_path / "a.md").write_text("\n\n".join(story))
        settings = load_settings(
            engine="tests.fakes:FakeEngine", target_lang="de", previous=previous
        )
        translate_corpus(
            Corpus([tmp_path / "a.md"], settings),
            RunFolder(Location.of(tmp_path / "run")),
            settings,
            LocalPool(),
        )
    docmt.export(tmp_path / "run", tmp_path / "b.md")
    assert sent(engine) == STORY
    assert (tmp_path / "b.md").read_text() == pseudo("\n\n".join(STORY))


def test_a_previous_without_sources_is_refused(translate, tmp_path):
    (tmp_path / "old.md").write_text(GERMAN)
    with pytest.raises(docmt.InputError, match="holds no translation"):
        translate("Hello.", previous=tmp_path / "old.md")


def test_several_targets_have_a_file_or_a_folder_each(translate_files, tmp_path):
    (tmp_path / "in").mkdir()
    (source := tmp_path / "in/a.md").write_text(STORY[0])
    for output in ("tree", "one.md", "all.jsonl"):
        given = source.parent if output == "tree" else source
        translate_files(given, tmp_path / output, target_lang="German, en,de-CH")
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.md")} - {"in/a.md"}
    assert written == {
        name.format(to) for name in ("tree/{}/a.md", "one.{}.md") for to in ("de", "en", "de-CH")
    }
    rows = read_jsonl(tmp_path / "all.jsonl")
    assert [(row["target_lang"], row["segments"][0]["status"]) for row in rows] == [
        ("de", "ok"),
        ("en", "copied"),
        ("de-CH", "ok"),
    ]


def test_the_source_is_scored_once_for_all_targets(translate, scores, monkeypatch):
    from docmt.actors.relevance.retriever import Retriever

    scored, score = [], Retriever._score
    monkeypatch.setattr(Retriever, "_score", lambda *own: scored.extend(own[2]) or score(*own))
    documents = translate(
        {"segments": TWO_TOPICS},
        target_lang=["de", "de-AT", "de-CH"],
        scorer="cosine",
        encoder=MINI_LM,
        k=1,
    )
    assert len(scored) == 1
    assert [document.segments[-1].context for document in documents] == [[1]] * 3


def test_the_source_language_is_detected_and_stated(translate, engine, caplog):
    caplog.set_level(logging.INFO, "docmt")
    french = "Le train de nuit a quitté Vienne avec vingt minutes de retard, et personne ne s'est plaint."
    texts = [
        " ".join(STORY),
        french,
        GERMAN,
        "OK then",
        f"{GERMAN}\n{GERMAN}\n{STORY[2]} {STORY[3]}",
    ]
    documents = translate(texts, source_lang=None)
    assert [document.source_lang for document in documents] == ["en", "fr", "de", "en", "en"]
    assert "English (3), French (1), German (1)" in caplog.text
    assert documents[2].translation == GERMAN
    assert [s.status for s in documents[4].segments] == ["copied", "copied", "ok"]
    assert GERMAN not in sent(engine)
    with pytest.raises(docmt.InputError, match="give --from"):
        translate("OK", source_lang=None)


def test_a_language_is_detected_once_for_all_targets(translate, caplog):
    caplog.set_level(logging.INFO, "docmt")
    segments = [*STORY, {"source": "Yes.", "reference": "Ja."}]
    documents = translate({"segments": segments}, source_lang=None, target_lang="de,fr")
    assert [str(document.pair) for document in documents] == ["en to de", "en to fr"]
    assert "English (1)" in caplog.text


def test_english_that_looks_scots_is_english(translate):
    assert translate("Note 9100-0 says she nobody a he.", source_lang=None).source_lang == "en"
