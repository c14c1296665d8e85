import base64
import io

import pytest
from PIL import Image

from tests.evaluation.made_runs import call, error_row, question, row, write_run
from tests.support.browser import CHROMIUM, chromium
from vic_graph.evaluation import write_report
from vic_graph.evaluation.report import page as page_module

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]

QUESTIONS = [
    question(n, group=n // 2, categories=("odd" if n % 2 else "even",)) for n in range(200)
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_report(browser, tmp_path):
    """Any request, dialog, script error or console message fails the test."""
    page, surprises = browser.new_page(offline=True), []
    page.on("request", lambda sent: sent.is_navigation_request() or surprises.append(sent.url))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happened: surprises.append(str(happened)))

    def open_report(*folders):
        page.goto(write_report(*folders, out=tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert surprises == []


@pytest.fixture
def run(tmp_path):
    """vic fixes 100 to 129, breaks 0 and 1 (unparsed), and fails on 2."""
    rows = [row(q, "direct", int(q.id) < 100) for q in QUESTIONS]
    rows += [row(q, "vic", int(q.id) < 130) for q in QUESTIONS[3:]]
    rows += [
        row(QUESTIONS[0], "vic", False, rationales=["A giraffe."], warnings=["A poor plan."]),
        row(QUESTIONS[1], "vic", None),
        error_row(QUESTIONS[2], "vic"),
    ]
    return write_run(tmp_path / "first", QUESTIONS, rows)


def listed(page):
    return [int(text.split()[2]) for text in page.locator("#list .prompt").all_inner_texts()]


def shown(page):
    return int(page.inner_text("#detail h3").split()[2])


def test_the_summary_leads_to_the_questions_behind_it(open_report, run):
    page = open_report(run)
    assert "vic is better than direct" in page.inner_text(".verdict")
    assert page.locator(".plot circle").count() == 2
    page.get_by_role("button", name="broke 2").click()
    assert listed(page) == [0, 1]
    page.locator(".categories tr", has_text="odd").get_by_role("button").last.click()
    assert listed(page)[:3] == [1, 3, 5]


def test_filters_combine(open_report, run):
    page = open_report(run)
    expected = {"unparsed": [1], "errors": [2], "warnings": [0], "fixed": list(range(100, 130))}
    for name, ids in expected.items():
        page.click(f"[data-filter='{name}']")
        assert listed(page) == ids
    page.select_option("#category", "odd")
    page.fill("#search", "THING 12")
    assert listed(page) == [121, 123, 125, 127, 129]
    page.fill("#search", "zebra")
    assert page.inner_text("#detail") == "No question matches."


def test_a_question_shows_its_image_plan_findings_and_answers_together(open_report, run):
    page = open_report(run)
    page.fill("#search", "giraffe")
    detail = page.inner_text("#detail")
    for part in ("Find the objects.", "A giraffe.", "A poor plan.", "route: vic", "route: direct"):
        assert part in detail
    assert page.locator(".reading").all_inner_texts() == ["no", "yes"]
    assert page.eval_on_selector(".picture img", "i => i.decode().then(() => i.naturalWidth)") == 32
    page.click(".relative")
    assert shown(page) == 1
    last_step = page.locator(".plan tr").last.inner_text()
    assert "Name their colours." in last_step
    assert "Both are teal." in last_step


def test_the_keyboard_reaches_every_question(open_report, run):
    page = open_report(run)
    for key, id in [("f", 100), ("j", 101), ("k", 100), ("k", 100), ("b", 0), ("a", 0)]:
        page.keyboard.press(key)
        assert shown(page) == id
    page.keyboard.press("/")
    page.keyboard.type("a 19\n")
    page.keyboard.press("ArrowDown")
    assert (page.input_value("#search"), shown(page)) == ("a 19", 119)


def test_scrolling_lists_every_question(open_report, run):
    page = open_report(run)
    for length in (61, 121, 181):
        page.eval_on_selector("#list", "list => list.scrollTo(0, list.scrollHeight)")
        page.wait_for_selector(f"#list li:nth-child({length})")
    assert listed(page) == list(range(200))


def test_runs_go_side_by_side(open_report, run, tmp_path):
    rows = [row(q, "vic", int(q.id) < 132) for q in QUESTIONS]
    page = open_report(run, write_run(tmp_path / "second", QUESTIONS, rows, planner="other"))
    assert page.locator(".plot circle").count() == page.locator(".answer").count() == 3
    page.select_option("#method", label="vic · second")
    page.select_option("#reference", label="vic · first")
    page.click("[data-filter=fixed]")
    assert listed(page) == [0, 1, 130, 131]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "</script><img src=x onerror=alert(1)>",
        "<!--<script> $style ${1} \\u003c &lt; 图",
    ],
)
def test_text_stays_text(open_report, tmp_path, text):
    asked = question(text, prompt=text, answer=text, categories=(text,))
    trace = {"steps": [text], "rationales": [text], "warnings": [text], "answer_format": text}
    rows = [row(asked, "vic", True, response=text, **trace), error_row(asked, text, text)]
    page = open_report(write_run(tmp_path / "run", [asked], rows, model=text))
    assert page.locator(".answer .prose, .plan .prose, .asked h3").all_inner_texts() == [text] * 5
    assert text in page.inner_text(".setting")
    assert page.locator("script:not([type])").count() == 1


def test_a_run_with_no_tokens_images_or_answers_still_opens(open_report, tmp_path):
    rows = [row(QUESTIONS[0], "cot", True, calls=[call("cot", tokens=(None, None))])]
    sparse = write_run(tmp_path / "sparse", QUESTIONS[:2], rows, jpeg=None, methods=["cot", "vic"])
    empty = write_run(tmp_path / "empty", QUESTIONS[:2], [], methods=["direct"], jpeg=None)
    page = open_report(sparse)
    assert page.input_value("[aria-label='Cost in']") == "calls"
    assert "No image" in page.inner_text("#detail")
    assert "not run yet" in open_report(empty).inner_text("#detail")


def test_many_images_are_made_smaller(open_report, tmp_path, monkeypatch):
    file = io.BytesIO()
    Image.effect_noise((384, 384), 60).save(file, "JPEG")
    monkeypatch.setattr(page_module, "_IMAGE_BYTES", file.tell() // 4)
    rows = [row(QUESTIONS[0], "direct", True)]
    page = open_report(
        write_run(tmp_path / "r", QUESTIONS[:1], rows, jpeg=lambda _: file.getvalue())
    )
    jpeg = base64.b64decode(page.get_attribute(".picture img", "src").split(",")[1])
    assert Image.open(io.BytesIO(jpeg)).size == (192, 192)
