"""The manual's pages, and the blocks of code in them."""

import re

from tests.samples import ROOT

PAGES = ["README.md", "ops/README.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line.partition(" #")[0].strip() for line in lines if line]
