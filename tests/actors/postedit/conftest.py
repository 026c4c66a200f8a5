import pytest

import docmt
from docmt.actors import hub
from docmt.actors.postedit.editor import Editor
from docmt.actors.postedit.local import LocalEditor
from docmt.schemas.settings.translation import Settings


@pytest.fixture(scope="session")
def loaded_editor():
    editor = Editor(hub.pin(Settings().aligner)[0])
    yield editor
    editor.close()


@pytest.fixture
def editor(loaded_editor, monkeypatch):
    """The real post-editor, whose models stay loaded from one test to the next."""
    monkeypatch.setattr(LocalEditor, "_editor", property(lambda _: loaded_editor))
    return loaded_editor


@pytest.fixture
def postedit(editor):
    """The segments of one document of sources and translations, post-edited."""

    def postedit(pairs, to="fr", **options):
        segments = [{"source": source, "translation": text} for source, text in pairs]
        document = {"source_lang": "en", "target_lang": to, "segments": segments}
        return docmt.postedit(document, **options).segments

    return postedit
