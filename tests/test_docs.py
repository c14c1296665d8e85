"""Each page's Python examples run, in order, against a loopback provider."""

import json
import re
from pathlib import Path

import pytest

from examples.pictures import bar_chart
from tests.support.provider import usual_reply
from vic_graph import VicSettings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def respond(request):
    if not (request.schema and request.images):
        return usual_reply(request)
    receipt = {"total": 8.6, "date": "2026-03-19", "company": "Acme", "category": "food"}
    receipt["lines"] = [{"description": "Tea", "amount": 8.6}]
    return json.dumps({name: receipt.get(name) for name in request.schema["properties"]})


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, provider, tmp_path, monkeypatch, capsys):
    provider.respond = respond
    monkeypatch.chdir(tmp_path)
    for name in ("chart.png", "photo.jpg", "receipt.jpg"):
        bar_chart().save(name)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert provider.requests or capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in VicSettings.model_fields if f"`{name}`" not in page] == []
