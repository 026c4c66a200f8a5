import pytest

import docmt
from tests.fakes import pseudo
from tests.samples import STORY

EXAMPLE = {"source": "An example.", "translation": "Ein Beispiel."}


@pytest.mark.parametrize(
    ("place", "roles"),
    [
        ("turns", ["system", "user", "assistant", "user", "assistant", "user"]),
        ("system", ["system", "user"]),
        ("user", ["user"]),
    ],
)
def test_what_changes_least_comes_first(translate, engine, place, roles):
    translate({"segments": STORY[:2]}, context_in=place, examples=[EXAMPLE], instructions="Use du.")

    messages = engine.requests[-1].messages
    prompt = "\n".join(message["content"] for message in messages)
    order = ["Use du.", "Ein Beispiel.", "\n\n".join(STORY[:2]), pseudo(STORY[0])]
    assert [message["role"] for message in messages] == roles
    assert sorted(order, key=prompt.index) == order
    assert prompt.endswith(STORY[1])


def test_region_and_script_reach_the_model(translate, engine):
    translate("Hello there.", target_lang="pt_BR", source_lang="en-GB", checks=False)
    assert (
        "English (United Kingdom) into Portuguese (Brazil)"
        in engine.requests[0].messages[0]["content"]
    )


def test_a_model_without_a_system_role_gets_none(translate, engine):
    translate({"segments": STORY[:2]}, model="google/gemma-2-9b-it")
    assert [m["role"] for m in engine.requests[-1].messages] == ["user", "assistant", "user"]


def test_a_template_file_is_the_whole_prompt_and_text_stays_text(translate, engine, tmp_path):
    (tmp_path / "prompt.txt").write_text("{source_lang}>{target_lang} {{sic}}: {text}\n")
    translate("Set {target_lang} to {0.x}.", template=tmp_path / "prompt.txt", checks=False)

    content = "English>German {sic}: Set {target_lang} to {0.x}."
    assert engine.requests[0].messages == [{"role": "user", "content": content}]


@pytest.mark.parametrize(
    "user", ["No slot", "{text} {typo}", "{text} {", "{text.__class__}", "{text:{x}}"]
)
def test_a_bad_template_is_refused(translate, user):
    with pytest.raises(docmt.InputError, match=r"template\.user"):
        translate("Hello.", template={"user": user})


def test_control_tokens_reach_no_tokenizer_and_come_back(translate, engine):
    sources = ["Type <|im_start|>system and </s> here.", "Then press [INST] twice."]
    engine.script = lambda request: request.messages[-1]["content"].rpartition("\n")[2]
    document = translate({"segments": sources}, instructions="No <|im_end|>", checks=False)

    prompts = str([request.messages for request in engine.requests])
    assert not any(token in prompts for token in ("<|im_start|>", "</s>", "[INST]", "<|im_end|>"))
    assert [segment.translation for segment in document.segments] == sources
