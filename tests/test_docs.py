import re

import click
import pytest

from tests.support import ROOT
from workbench.cli.main import cli

PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def commands(group, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        else:
            yield pytest.param((*words, name), command, id=" ".join((*words, name)))


@pytest.mark.parametrize(("words", "command"), list(commands(cli)))
def test_every_command_and_option_is_documented(words, command):
    # A page may list a group's commands by their last word.
    spelled = rf"{' '.join(words[-2:])}|{words[0]} COMMAND(?s:.*)`{words[-1]}\b"
    pages = "\n".join(text for text in PAGES.values() if re.search(spelled, text))
    assert pages
    options = [each.opts for each in command.params if isinstance(each, click.Option)]
    everywhere = {"--json", "--target"}
    missing = [o for o in options if not any(x in pages or x in everywhere for x in o)]
    assert not missing


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        if anchor and target in PAGES:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[target].lower())
            slugs = {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}
            assert anchor in slugs or f'id="{anchor}"' in PAGES[target]


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
