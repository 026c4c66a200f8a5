"""Words that only a note settles: the share of unseen sentences that a trained t5-small gets right

The set is model-written. Each test sentence comes once with each sense, so chance is 50%.
"""

import re
from itertools import product
from random import Random

from benchmarks.harness import docmt, judge, python, read_documents, show, write_documents

MODEL = "google-t5/t5-small"
STEPS = 300

# Each sense has its French, and four descriptions. The last is never trained on.
SENSES = {
    "bank": {
        "la banque": "a firm that lends money|where savings are kept|a place for accounts and loans"
        "|a financial business that handles money",
        "la rive": "the side of a river|land along the water|the edge of a stream"
        "|the ground beside a river",
    },
    "bat": {
        "la batte": "a club for baseball|a stick for hitting a ball|a piece of sports gear"
        "|what a cricket player hits the ball with",
        "la chauve-souris": "a flying mammal|an animal that hunts at night|a creature of caves"
        "|a small animal with wings",
    },
    "seal": {
        "le phoque": "a sea mammal|an animal that eats fish|a creature of polar coasts"
        "|an animal that swims in the ocean",
        "le sceau": "a stamp in wax|an official mark on a letter|the emblem on a royal document"
        "|a stamp that makes a paper official",
    },
    "plant": {
        "l'usine": "a factory|a site where workers make goods|an industrial building"
        "|a building full of machines and workers",
        "la plante": "something green that grows|a living thing with leaves|a flower in a pot"
        "|what grows in a garden",
    },
    "nail": {
        "le clou": "a metal spike|what a hammer drives into wood|a carpenter's fastener"
        "|a piece of metal that holds boards together",
        "l'ongle": "a part of the finger|the hard tip of a toe|what a manicure trims"
        "|a part of the body, on the hand",
    },
    "trunk": {
        "le tronc": "the stem of a tree|the wood under an oak's branches|the part with the bark"
        "|the thick part of a tree",
        "le coffre": "the back of a car|where a vehicle holds luggage|a driver's storage space"
        "|the place for bags in a car",
    },
    "spring": {
        "le ressort": "a metal coil|an elastic part of a machine|a coiled wire in a mattress"
        "|a spiral of steel in a clock",
        "la source": "water that rises from the ground|where a brook begins|a natural fountain"
        "|fresh water flowing from a rock",
    },
    "bow": {
        "l'arc": "a weapon for arrows|what an archer shoots with|a hunter's curved weapon"
        "|an old weapon that shoots arrows",
        "le nœud": "a tied ribbon|a knot with two loops|the decoration on a gift"
        "|a ribbon tied in the hair",
    },
}
SUBJECTS = {
    "My sister": "Ma sœur",
    "The teacher": "Le professeur",
    "Our neighbour": "Notre voisin",
    "The child": "L'enfant",
    "His father": "Son père",
    "A tourist": "Un touriste",
    "The doctor": "Le médecin",
    "Your friend": "Votre ami",
}
VERBS = {
    "saw": "a vu",
    "described": "a décrit",
    "mentioned": "a mentionné",
    "found": "a trouvé",
    "examined": "a examiné",
    "drew": "a dessiné",
    "photographed": "a photographié",
    "noticed": "a remarqué",
}
TIMES = {
    "yesterday": "hier",
    "this morning": "ce matin",
    "today": "aujourd'hui",
    "again": "de nouveau",
}
WORDINGS = ["Here it means {}.", "The author has {} in mind.", "This is about {}.", "Meant: {}."]


def segments(subjects, verbs, descriptions, wordings, sentences):
    chance = Random(0)
    for subject, verb, word, time in chance.sample(
        [*product(subjects, verbs, SENSES, TIMES)], sentences
    ):
        for french, described in SENSES[word].items():
            yield {
                "source": f"{subject} {verb} the {word} {time}.",
                "reference": f"{SUBJECTS[subject]} {VERBS[verb]} {french} {TIMES[time]}.",
                "note": chance.choice(wordings).format(
                    chance.choice(described.split("|")[descriptions])
                ),
                "word": word,
                "sense": french,
            }


def is_right(segment):
    def written(french):
        return re.split("[ ']", french)[1] in (segment["translation"] or "")

    return [*filter(written, SENSES[segment["word"]])] == [segment["sense"]]


def run(corpus, scratch):
    subjects, verbs = list(SUBJECTS), list(VERBS)
    sets = {
        "train": segments(subjects[:6], verbs[:6], slice(3), WORDINGS[:3], 600),
        "unseen sentences": segments(subjects[6:], verbs[6:], slice(3), WORDINGS, 100),
        "and unseen descriptions": segments(subjects[6:], verbs[6:], slice(3, 4), WORDINGS, 100),
    }
    files = {
        name: write_documents(
            scratch / f"{name}.jsonl",
            [{"source_lang": "en", "target_lang": "fr", "segments": list(own)}],
        )
        for name, own in sets.items()
    }
    train = files.pop("train")
    for form in ("full", "none"):
        data, model, out = (scratch / f"{form}{name}" for name in ("-data", "-model", ".jsonl"))
        python(
            "docmt", "prepare", train, "-o", data, "--model", MODEL, "--background", form, "--json"
        )
        python(
            "docmt", "train", data, "-o", model, "--steps", STEPS, "--learning-rate=1e-3", "--json"
        )
        for name, file in files.items():
            docmt("translate", file, "-o", out, "--model", model)
            [document] = read_documents(out)
            share = sum(map(is_right, document["segments"])) / len(document["segments"])
            if (form, name) == ("full", "unseen sentences"):
                judge(f"--background {form}, {name}", share, least=0.9)
            else:
                show(f"--background {form}, {name}", f"{share:.2f}")
