import pytest

from docmt.actors.language.passage import Passage
from docmt.actors.translator.checks import judge
from docmt.actors.translator.checks.candidate import Candidate
from docmt.schemas.languages import Pair
from tests.samples import public, read_jsonl

SOURCE = "The baker opens her shop at six, and the bread is sold out by noon."
GERMAN = "Die Bäckerin öffnet ihren Laden um sechs, und mittags ist das Brot ausverkauft."


def verdict(reply, source=SOURCE, pair=("en", "de"), **facts):
    return judge(Candidate(Passage(source.strip(), Pair(*pair)), reply, **facts))


@pytest.mark.parametrize(
    ("reason", "reply"),
    [
        ("empty", " \n"),
        ("empty", "..."),
        ("too long", f"{GERMAN} {GERMAN} Außerdem verkauft sie Kuchen und Kaffee."),
        ("too short", "Die Bäckerin öffnet."),
        ("loop", "Die Bäckerin öffnet " + "ihren Laden " * 7),
        ("new line break", f"Gerne!\n{GERMAN}"),
        ("backticks or control tokens", f"{GERMAN}```"),
        ("backticks or control tokens", f"<think>{GERMAN}"),
        ("refusal", "Es tut mir leid, aber diesen Wunsch erfülle ich nicht."),
        ("refusal", "As an AI, I have no opinion about this bakery at all."),
        ("talks of translating", f"Übersetzung: {GERMAN}"),
        ("source echoed", SOURCE.rstrip(".")),
        ("foreign script", GERMAN.replace("Brot", "хлеб")),
        ("wrong language", "That sounds like a very popular shop, and you should go there early."),
        (
            "wrong language",
            "La boulangère ouvre sa boutique à six heures, et tout est vendu à midi.",
        ),
        ("protected text changed", f"{GERMAN} www.brot.de"),
        ("character outside the vocabulary", GERMAN.replace("ä", "\ufffd")),
    ],
)
def test_rejections(reason, reply):
    assert verdict(reply).rejection == reason


def test_rejections_that_need_more_than_the_text():
    assert verdict(GERMAN, cut_off=True).rejection == "cut off"
    previous = ("Nobody knows where they keep the key.", GERMAN)
    assert verdict(GERMAN, previous=previous).rejection == "repeats the previous translation"
    assert verdict(GERMAN, previous=(SOURCE.replace("six", "6"), GERMAN)).rejection is None
    answer = verdict(
        "Der längste Fluss Afrikas ist der Nil.", "Which is the longest river in Africa?"
    )
    assert answer.rejection == "answers the question"


def test_a_loop_in_a_dense_script():
    reply = "面包师六点开门，" + "面包" * 8
    assert verdict(reply, pair=("en", "zh")).rejection == "loop"


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>\nA woman, so Bäckerin.\n</think>\n\n{GERMAN}",
        f"Sure, here is the translation into German:\n\n„{GERMAN}“",
        f"German: {GERMAN}",
        f"{GERMAN}\n\n**Hinweis:** Man kann auch Geschäft sagen.",
        f"```text\n{GERMAN}\n```",
        f"**{GERMAN}**",
        f"{GERMAN} <|eot_id|></s>",
    ],
)
def test_what_surrounds_a_translation_is_taken_off(reply):
    assert (verdict(reply).text, verdict(reply).rejection) == (GERMAN, None)


def test_protected_text_is_put_back_only_where_one_thing_can_be_meant():
    assert verdict("Grüße an {Benutzer}", "Greetings to {user}").text == "Grüße an {user}"
    swapped = verdict("{Ziel} ab {Quelle}", "From {source} to {target}")
    assert swapped.rejection == "protected text changed"


@pytest.mark.parametrize(
    ("doubt", "source", "reply"),
    [
        ("number missing", "Add 1.5 litres of water.", "Geben Sie 15 Liter Wasser dazu."),
        ("number missing", "Gate 12 closes in 5 minutes.", "Gate 12 schließt gleich."),
        ("rather short", SOURCE, "Die Bäckerin öffnet ihren Laden um sechs."),
        ("fewer sentences", f"{SOURCE} Come early, then.", GERMAN),
        ("question lost", "Is the shop open?", "Der Laden ist offen."),
        ("same as the source", "Good morning", "Good morning"),
    ],
)
def test_doubts(doubt, source, reply):
    assert (verdict(reply, source).rejection, verdict(reply, source).doubts) == (None, (doubt,))


@pytest.mark.parametrize(
    ("pair", "source", "reply"),
    [
        ("en de", SOURCE, GERMAN),
        ("en de", '"Come in," she said, "and sit."', "„Komm rein“, sagte sie, „und setz dich.“"),
        ("en de", '"We close at six."', "„Wir schließen um sechs.“"),
        ("en de", "Ada Lovelace", "Ada Lovelace"),
        ("en de", "She translates poems.", "Sie übersetzt Gedichte."),
        (
            "en de",
            "Stop, stop, stop, stop, stop, stop, stop!",
            "Halt, halt, halt, halt, halt, halt, halt, halt!",
        ),
        ("en de", "A gap of 3 micrometres", "Ein Spalt von 3 μm"),
        ("en de", "Two lines:\nhere and there.", "Zwei Zeilen:\nhier und dort."),
        ("en de", "Text\n\nNote: wear gloves.", "Text\n\nHinweis: Handschuhe tragen."),
        ("en fr", "It weighs 12,500.75 tonnes.", "Il pèse 12 500,75 tonnes."),
        (
            "en fr",
            "The most important example is the question of pollution.",
            "L’exemple le plus important est la question de la pollution.",
        ),
        ("en ar", "Room 25 is empty.", "الغرفة ٢٥ فارغة."),
        ("en ja", SOURCE, "パン屋は六時に店を開け、昼にはパンが売り切れる。"),
        ("en ko", SOURCE, "제빵사는 여섯 시에 가게를 열고, 정오면 빵이 다 팔린다."),
        ("en ru", SOURCE, "Пекарь открывает лавку в шесть, а к полудню хлеб распродан."),
        ("en el", "Where is the shop?", "Πού είναι το κατάστημα;"),
        ("ja en", "パン屋は六時に店を開け、昼にはパンが売り切れる。", SOURCE),
        ("fi en", "Anteeksi, en voi auttaa.", "I'm sorry, I can't help."),
        ("en-US en-GB", SOURCE, SOURCE),
    ],
)
def test_good_translations_pass_untouched(pair, source, reply):
    result = verdict(reply, source, pair.split())
    assert (result.text, result.rejection, result.doubts) == (reply, None, ())


def references(name):
    if name.startswith("wmt24"):
        sides = (
            public(f"data/{name}/{side}.txt").read_text().split("\n")
            for side in ("source", "reference")
        )
        return list(zip(*sides, strict=True))
    documents = read_jsonl(public(f"data/{name}.jsonl"))
    return [(s["source"], s["reference"]) for d in documents for s in d["segments"]]


@pytest.mark.parametrize(
    "name", ["ted/en-de", "ted/en-fr", "ted/en-zh", "mersenne/en-fr", "wmt24/en-de", "wmt24/en-es"]
)
def test_few_human_translations_are_rejected(name):
    pair = Pair("en", name[-2:])
    worded = [(s, r) for s, r in references(name) if Passage(s, pair).has_words]
    rejected = [r for s, r in worded if verdict(r, s, pair).rejection]
    assert len(rejected) / len(worded) < 0.005
