"""LTCR, with spaCy's real tagger and mBERT."""

import random
import re
from collections import Counter

import pytest

import docmt
from docmt.actors import hub
from docmt.actors.language.alignment import Aligner
from docmt.actors.language.parsing import find_pipeline, load_parser
from docmt.schemas.settings.evaluation import MetricSettings
from tests.samples import public, read_jsonl, translated

pytestmark = pytest.mark.models

SOURCES = [
    "Anna lives in Munich.",
    "Munich is a large city.",
    "Every summer Anna leaves Munich.",
    "She has never seen Rome.",
]
GERMAN = [
    "Anna wohnt in München.",
    "München ist eine große Stadt.",
    "Jeden Sommer verlässt Anna München.",
    "Sie hat Rom nie gesehen.",
]


def document(translations, sources=SOURCES):
    return translated([None] * len(sources), translations, sources)


def test_examples_worked_out():
    # Munich is used three times, which makes three pairs; Anna makes one; Rome none.
    systems = {
        "consistent": GERMAN,
        "one differs": [*GERMAN[:2], "Jeden Sommer verlässt Anna Munich.", GERMAN[3]],
        "the first differs": ["Anna wohnt in Munich.", *GERMAN[1:]],
        "one failed": [GERMAN[0], None, *GERMAN[2:]],
        "all failed": [None] * 4,
    }
    found = docmt.evaluate({name: [document(own)] for name, own in systems.items()}, metrics="ltcr")
    assert [score.details["pairs"] for score in found] == [4] * 5
    assert [score.score for score in found] == [100, 50, 50, 50, 0]
    against_first = [score.details["against_first"] for score in found]
    assert against_first == pytest.approx([100, 200 / 3, 100 / 3, 200 / 3, 0])


def test_documents_are_counted_apart_and_one_without_repeats_has_no_score():
    rows = [document(GERMAN[:1], SOURCES[:1]), document(["Munich ist eine Stadt."], SOURCES[1:2])]
    [found] = docmt.evaluate(rows, metrics="ltcr")
    assert (found.score, found.low, found.details["pairs"]) == (None, None, 0)


def test_all_terms_count_common_nouns_and_ignore_inflection():
    sources = ["The dog sleeps.", "I see two dogs.", "The dog barks."]
    systems = {
        "inflected": ["Der Hund schläft.", "Ich sehe zwei Hunde.", "Der Hund bellt."],
        "reworded": ["Der Hund schläft.", "Ich sehe zwei Hunde.", "Der Köter bellt."],
    }
    rows = {name: [document(own, sources)] for name, own in systems.items()}
    found = docmt.evaluate(rows, metrics="ltcr-terms")
    assert [score.score for score in found] == pytest.approx([100, 100 / 3])


def test_the_references_of_an_article_rank_above_a_copy_with_its_terms_scrambled():
    articles = sorted(read_jsonl(public("data/mersenne/en-fr.jsonl")), key=lambda a: len(str(a)))[
        :2
    ]
    chance, systems = random.Random(0), {"references": [], "scrambled": []}
    for article in articles:
        sources, references = ([s[n] for s in article["segments"]] for n in ("source", "reference"))
        counts = Counter(re.findall(r"\w{5,}", " ".join(references)))
        terms = sorted(word for word, count in counts.items() if count > 1)

        def scramble(word, terms=terms):
            return chance.choice(terms) if word[0] in terms and chance.random() < 0.5 else word[0]

        scrambled = [re.sub(r"\w{5,}", scramble, text) for text in references]
        for name, own in zip(systems, (references, scrambled), strict=True):
            systems[name].append(document(own, sources) | {"target_lang": "fr"})
    found = docmt.evaluate(systems, metrics="ltcr,ltcr-terms")
    assert all(score.delta < -10 and score.significant for score in found if score.baseline)


def test_words_are_aligned_across_orders_scripts_and_windows():
    aligner = Aligner(hub.pin(MetricSettings().aligner)[0])
    source = ("Yesterday", "I", "bought", "a", "red", "car", ".")
    french = ("Hier", ",", "j'ai", "acheté", "une", "voiture", "rouge", ".")
    chinese = ("昨天", "我", "买", "了", "一辆", "红色", "汽车", "。")
    padding = tuple(str(number) for number in range(1000, 1300))
    pairs = [
        (source, french),
        (source, chinese),
        (padding + source, padding + french),
        (source, ()),
    ]
    links = [{link[:2] for link in own} for own in aligner.align(pairs)]
    assert links[0] >= {(2, 3), (4, 6), (5, 5)} and (4, 5) not in links[0]
    assert links[1] >= {(2, 2), (4, 5), (5, 6)}
    assert links[2] >= {(304, 306), (305, 305)}
    assert links[3] == set()


def test_spacy_gives_lemmas_features_and_heads():
    parser = load_parser(find_pipeline("en-GB")._replace(syntax=True))
    parse, again = parser.parse(["The old dogs slept."] * 2)
    dogs = parse.tokens[2]
    assert (dogs.lemma, dogs.pos, dogs.features, dogs.start) == ("dog", "NOUN", "Number=Plur", 8)
    assert [token.head for token in parse.tokens] == [2, 2, 3, None, 3]
    assert again is parse
