import pytest

import docmt
from tests.samples import MINI_LM


@pytest.fixture
def through(tmp_path):
    """A file's translation by an engine of `tests.fakes`, with no checks."""

    def through(name, data, engine="ReversibleEngine", to="de", **options):
        (source := tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        usual = {"source_lang": "de" if to == "en" else "en", "checks": False, "aligner": MINI_LM}
        usual |= {"engine": f"tests.fakes:{engine}", "strategy": "segment"}
        docmt.translate_files(source, tmp_path / f"out-{name}", target_lang=to, **usual | options)
        return (tmp_path / f"out-{name}").read_bytes()

    return through
