import base64
import csv
import io
from itertools import combinations
from pathlib import Path

import pytest
from PIL import Image

from tests.evaluation.made_runs import (
    UNRATED,
    call,
    error_row,
    question,
    receipt,
    receipt_row,
    row,
    without_trace,
    write_run,
)
from tests.support.browser import CHROMIUM, chromium
from vic_graph.evaluation import evaluate, write_report
from vic_graph.evaluation.report import page as page_module
from vic_graph.testing import FakeVisionModel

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
        row(
            QUESTIONS[0],
            "vic",
            False,
            rationales=["A giraffe."],
            warnings=["A poor plan."],
            confidence=0.2,
            unsure=True,
        ),
        row(QUESTIONS[1], "vic", None),
        error_row(QUESTIONS[2], "vic"),
    ]
    return write_run(tmp_path / "first", QUESTIONS, rows)


def listed(page):
    return [int(text) for text in page.locator("#list small").all_inner_texts()]


def shown(page):
    return int(page.inner_text("#detail h3").split()[2])


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {name}.csv").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_summary_leads_to_the_questions_behind_it(open_report, run):
    page = open_report(run)
    assert "vic is better than direct" in page.inner_text(".verdict")
    assert page.locator(".costs circle").count() == 2
    page.get_by_role("button", name="broke 2").click()
    assert listed(page) == [0, 1]
    page.locator(".categories tr", has_text="odd").get_by_role("button").last.click()
    assert listed(page)[:3] == [1, 3, 5]


def test_filters_combine(open_report, run):
    page = open_report(run)
    expected = {"unparsed": [1], "errors": [2], "warnings": [0], "unsure": [0]}
    expected |= {"differing": [0, 1, *range(100, 130)], "fixed": list(range(100, 130))}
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
    last_step = page.locator(".plan > div").last.inner_text()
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
    assert page.locator(".costs circle").count() == page.locator(".answer").count() == 3
    page.select_option("#method", "second/vic")
    page.select_option("#reference", "first/vic")
    page.click("[data-filter=fixed]")
    assert listed(page) == [0, 1, 130, 131]
    assert "vic differs from first/vic in planner (other vs not set)" in page.inner_text("#pair")
    left, right = (plan.bounding_box() for plan in page.locator(".plan").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]


def test_the_address_holds_the_selection(open_report, run):
    page = open_report(run)
    page.click("[data-filter=fixed]")
    page.select_option("#category", "odd")
    page.locator("#list li").nth(2).click()
    page.get_by_role("button", name="Summary", exact=True).click()
    page.reload()
    assert (listed(page)[:2], shown(page)) == ([101, 103], 105)
    for first, question_shown in [(101, 101), (100, 100), (0, 0)]:
        page.go_back()
        assert (listed(page)[0], shown(page)) == (first, question_shown)
    page.goto(f"{page.url}#method=direct&filter=constructor&question=150")
    assert (page.input_value("#method"), shown(page)) == ("direct", 150)


def test_a_question_is_found_by_its_id(open_report, tmp_path):
    asked = [question(n, prompt=f"Is thing {n} the 7th?") for n in range(20)]
    page = open_report(write_run(tmp_path / "r", asked, [row(q, "vic", True) for q in asked]))
    page.fill("#search", "7")
    assert listed(page)[0] == shown(page) == 7


@pytest.fixture
def repeated(tmp_path):
    """Three methods and two repeats, with every kind of trouble in one repeat or both."""
    rows = [
        error_row(q, method) | {"repeat": r}
        if (n + r) % 11 < 2
        else row(
            q,
            method,
            None if n % 7 == r else (n + r + m) % 3 > 0,
            repeat=r,
            warnings=["Cut off."] * (n % 5 == r),
            confidence=n / 40,
            unsure=n + r < 9,
        )
        for n, q in enumerate(QUESTIONS[:40])
        for m, method in enumerate(("direct", "cot", "vic"))
        for r in range(2)
    ]
    return write_run(tmp_path / "repeated", QUESTIONS[:44], rows, repeats={"vic": 2})


def test_every_count_is_the_length_of_its_list(open_report, repeated):
    page = open_report(repeated)
    assert "corrected for 2 comparisons" in page.locator(".verdict").first.inner_text()
    counts = page.evaluate(
        """() => [...document.querySelectorAll("#summary td .link, .verdict .link")].map((link) => {
            link.click();
            const cell = link.closest("td") ?? link;
            return [+cell.textContent.match(/\\d+$/), document.querySelectorAll("#list li").length];
        })"""
    )
    assert len(counts) == 2 * 2 + 3 * 5 + 3 * 2
    assert [said for said, _ in counts] == [length for _, length in counts]


def test_the_reference_stays_when_the_method_changes(open_report, repeated):
    page = open_report(repeated)
    page.select_option("#reference", "cot")
    page.select_option("#method", "direct")
    assert page.input_value("#reference") == "cot"
    assert "between direct and cot" in page.inner_text("#pair")
    assert page.locator(".coverage polyline").count() == 3


def test_the_repeat_that_differs_is_the_one_shown(open_report, tmp_path):
    rows = [row(QUESTIONS[0], "vic", True, repeat=r) for r in (0, 1)]
    rows += [row(QUESTIONS[0], "direct", not r, repeat=r) for r in (0, 1)]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:1], rows))
    page.click("[data-filter=differing]")
    assert page.locator(".reading").all_inner_texts() == ["yes", "no"]


def test_the_summary_verdicts_and_list_are_downloaded(open_report, tmp_path):
    replies = ["=1+1", " @SUM(A1)", "-3", 'Two "lines",\n图']
    asked = QUESTIONS[:5]
    rows = [row(q, "direct", False) for q in asked] + [row(asked[4], "+mine", False)]
    rows += [
        without_trace(row(q, "+mine", True, response=r))
        for q, r in zip(asked, replies, strict=False)
    ]
    page = open_report(write_run(tmp_path / "r", asked, rows))
    summary = [(each["method"], each["accuracy"]) for each in downloaded(page, "summary")]
    assert summary == [("direct", "0"), ("'+mine", "0.8")]
    [verdict] = downloaded(page, "verdicts")
    assert (verdict["against"], verdict["fixed"], verdict["difference"]) == ("direct", "4", "0.8")
    page.click("[data-filter=fixed]")
    kept = [each["'+mine response"] for each in downloaded(page, "questions")]
    assert kept == ["'=1+1", "' @SUM(A1)", *replies[2:]]


def test_the_list_skips_a_hint_and_a_long_reply_keeps_its_end(open_report, tmp_path):
    asked = question(1, prompt="Hint: Please answer the question.\nQuestion: How tall is it?")
    rows = [row(asked, "cot", True, response="Thinking.\n" * 40 + "So it is 45.")]
    page = open_report(write_run(tmp_path / "r", [asked], rows))
    assert page.inner_text("#list .prompt") == "1 How tall is it?"
    assert page.inner_text(".answer").endswith("So it is 45.")
    page.get_by_role("button", name="show all").click()
    assert page.inner_text(".answer").count("Thinking.") == 40


def test_fields_are_marked_and_regions_are_drawn_in_place(open_report, tmp_path):
    region = {"image": 1, "box": [0.25, 0.5, 0.75, 1.0]}
    fields = {
        "total": {"confidence": 0.4, "unsure": True, "region": region},
        "shop": {"confidence": 0.99, "unsure": False},
    }
    rows = [receipt_row(receipt(1), "vic", total=False, shop=True, fields=fields, regions=[region])]
    page = open_report(write_run(tmp_path / "r", [receipt(1)], rows))
    assert "(whole object)" in page.inner_text("#summary")
    assert page.locator(".answer dd", has=page.locator(".unsure")).inner_text().startswith("3.00")
    assert page.inner_text(".region") == "total"
    image, drawn = (page.locator(each).bounding_box() for each in (".picture img", ".region"))
    assert drawn["x"] == pytest.approx(image["x"] + image["width"] / 4, abs=1)
    assert drawn["y"] == pytest.approx(image["y"] + image["height"] / 2, abs=1)
    assert drawn["height"] == pytest.approx(image["height"] / 2, abs=1)


@pytest.mark.parametrize(("pages", "drawn"), [([1, 2], 2), ([1, 2, 3], 1)])
def test_a_region_of_a_later_page_is_not_drawn_on_another_image(
    open_report, tmp_path, pages, drawn
):
    regions = [{"image": n, "box": [0, 0, 1, 0.5]} for n in (1, 2)]
    rows = [row(QUESTIONS[0], "vic", True, images=pages, regions=regions)]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:1], rows, images_each=2))
    assert page.locator(".region").count() == drawn
    assert ("not drawn: page 2" in page.inner_text(".asked")) == (drawn == 1)


@pytest.mark.parametrize("font", ["12px system-ui", "12px 'Noto Sans'", "19px serif"])
def test_a_phone_cuts_nothing_off_and_overlaps_no_labels(open_report, tmp_path, font):
    names = ["direct", *(f"a-method-with-a-long-name-{n}" for n in range(9))]
    rows = [row(q, name, int(q.id) < 20) for q in QUESTIONS[:30] for name in names]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:30], rows, benchmark="pope"))
    page.add_style_tag(content=f".label text {{ font: {font} }}")
    page.set_viewport_size({"width": 340, "height": 700})
    page.wait_for_function("() => document.querySelector('.plot svg').clientWidth < 340")
    too_wide = """() => [...document.querySelectorAll("body *")].filter(
        (each) => each.getBoundingClientRect().right > 340).map((each) => each.outerHTML)"""
    assert page.evaluate(too_wide) == []
    labels = [each.bounding_box() for each in page.locator(".label text").all()]
    assert len(labels) == 10
    for one, other in combinations(labels, 2):
        assert any(
            a[start] + a[size] <= b[start]
            for a, b in ((one, other), (other, one))
            for start, size in (("x", "width"), ("y", "height"))
        )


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
    assert "No calls are known for vic." in page.inner_text(".costs")
    assert "No image" in page.inner_text("#detail")
    assert "no result yet" in open_report(empty).inner_text("#detail")


def test_past_the_budget_a_wrong_answers_image_is_the_last_to_shrink(
    open_report, tmp_path, monkeypatch
):
    file = io.BytesIO()
    Image.effect_noise((384, 384), 60).save(file, "JPEG")
    monkeypatch.setattr(page_module, "_IMAGE_BYTES", file.tell() * 5 // 4)
    asked = [question(0), question(1)]
    rows = [row(asked[0], "direct", True), row(asked[1], "direct", False)]
    page = open_report(write_run(tmp_path / "r", asked, rows, jpeg=lambda _: file.getvalue()))
    assert [size(each) for each in page.locator("#list img").all()] == [(192, 192), (384, 384)]


def size(image):
    return Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").split(",")[1]))).size


def rated(confidence, *doubts, **more):
    doubts = [*doubts, *["low_probability"] * (confidence < 0.95)]
    return {"confidence": confidence, "unsure": bool(doubts), "doubts": doubts, **more}


def test_the_sure_and_wrong_are_found_and_sorted_by_confidence(open_report, tmp_path):
    closer = [{"image": 1, "box": [0, 0, 1, 1]}]
    traces = [rated(0.96), rated(0.99, regions=closer), rated(0.9491), rated(1, "not_printed")]
    rows = [row(q, "vic", False, **trace) for q, trace in zip(QUESTIONS, traces, strict=False)]
    asked = [*QUESTIONS[:4], *map(question, range(4, 400))]
    rows += [row(q, "vic", True, **rated(0.999)) for q in asked[4:]]
    definitions = {"vic": {"strategy": "vic", "confidence": "auto"}}
    page = open_report(write_run(tmp_path / "r", asked, rows, definitions=definitions))
    assert "accept from confidence 0.94: 99.7% of answers" in page.inner_text(".coverage")
    assert {"as run 0.95", "accept from 0.94"} <= {*page.locator(".curve text").all_text_contents()}
    page.get_by_role("button", name="2 sure and wrong").click()
    assert listed(page) == [1, 0]
    page.click("[data-filter=closer]")
    page.reload()
    assert listed(page) == [1]
    page.keyboard.type("aw")
    page.select_option("#order", "least-sure")
    assert page.locator("#list .confidence").all_inner_texts() == ["0.9491", "0.96", "0.99", "1.00"]
    assert page.inner_text(".answer .unsure") == "unsure, confidence 0.9491: low probability"
    page.select_option("#doubt", "not_printed")
    assert listed(page) == [3]


def test_a_fields_accuracy_leads_to_the_answers_that_got_it_wrong(open_report, tmp_path):
    asked = [receipt(n) for n in range(3)]
    fields = {"total": rated(0.99), "shop": rated(0.5)}
    rows = [
        receipt_row(q, "vic", total=n != 1, shop=n == 1, **rated(0.5), fields=fields)
        for n, q in enumerate(asked)
    ]
    page = open_report(write_run(tmp_path / "r", asked, rows))
    page.locator("tr", has_text="shop").get_by_role("button", name="2 wrong").click()
    assert listed(page) == [0, 2]
    page.click("[data-filter=sure]")
    assert listed(page) == []
    page.select_option("#field", "Any field")
    assert (listed(page), page.inner_text("#list .confidence")) == ([1], "0.99")


def test_a_category_is_compared_on_the_questions_that_both_answered(open_report, tmp_path):
    asked = QUESTIONS[:8:2]
    rows = [row(q, "direct", True) for q in asked] + [row(q, "vic", None) for q in asked[:3]]
    page = open_report(write_run(tmp_path / "r", asked, [*rows, error_row(asked[3], "vic")]))
    assert "--wrong) 30%" in page.locator(".categories td").nth(1).get_attribute("style")
    vic = downloaded(page, "categories")[1]
    assert (vic["category"], vic["difference"], vic["both answered"]) == ("even", "-1", "3")
    assert "holds no clear yes or no. It counts as wrong." in page.inner_text(".answer.chosen")


def test_a_source_is_drawn_on_its_own_page_which_can_be_read(open_report, tmp_path):
    pages = [Image.new("L", (620, 877), shade) for shade in (250, 240, 230)]
    pages[0].save(tmp_path / "a.pdf", save_all=True, append_images=pages[1:])
    Image.new("L", (600, 3000)).save(tmp_path / "b.png")
    source = {"image": 3, "page": 3, "box": [0.5, 0.8, 0.9, 0.9], "text": "<b>TOTAL</b> 5"}
    trace = row(QUESTIONS[0], "vic", True)["trace"] | rated(0.99, "premise", sources=[source])
    trace |= {"images": [1, 4], "regions": [{"image": 4, "box": [0, 0, 1, 0.1]}], "fields": {}}
    trace["premises"] = [{"text": "a total", "holds": None}]
    files = [str(tmp_path / name) for name in ("a.pdf", "b.png")]
    evaluate(
        "custom",
        [{"image": files, "question": "How much?", "answer": "5"}],
        tmp_path / "r",
        model=FakeVisionModel(),
        methods={"mine": lambda _: {"answer": "5", "trace": trace}},
    )
    page = open_report(tmp_path / "r")
    frames = page.locator(".picture").all()
    assert [size(each.locator("img")) for each in frames] == [(1189, 1682)] * 2 + [(600, 3000)]
    drawn = [[each.locator(kind).count() for kind in (".source", ".region")] for each in frames]
    assert drawn == [[0, 0], [1, 0], [0, 1]]
    assert "a total could not tell" in page.inner_text(".premise")
    assert page.inner_text(".printed") == "Printed on page 3: <b>TOTAL</b> 5"
    small = frames[1].bounding_box()["width"]
    page.click(".printed .link")
    assert frames[1].bounding_box()["width"] > 2 * small
    page.keyboard.press("Escape")
    assert frames[1].bounding_box()["width"] == small


@pytest.fixture
def receipts(tmp_path):
    """Both get four totals wrong. vic looks closer at those receipts, and at the fifth's shop."""
    asked, region = [receipt(n) for n in range(8)], {"image": 1, "box": [0, 0, 1, 0.5]}
    rows = [receipt_row(q, "direct", total=n > 3, shop=n != 7) for n, q in enumerate(asked)]
    for n, q in enumerate(asked):
        fields = {"total": rated(0.5), "shop": rated(0.99, region=region if n == 4 else None)}
        trace = rated(0.5, fields=fields, regions=[region] * (n < 5))
        rows.append(receipt_row(q, "vic", total=n > 3, shop=True, **trace))
    return write_run(tmp_path / "receipts", asked, rows)


def test_any_field_lists_what_one_field_or_another_does(open_report, receipts):
    page = open_report(receipts)
    address = page.url
    expected = {
        "filter=both+wrong": {"total": [0, 1, 2, 3], "shop": [], "*": [0, 1, 2, 3]},
        "filter=fixed": {"total": [], "shop": [7], "*": [7]},
        "closer=yes": {"total": [0, 1, 2, 3], "shop": [0, 1, 2, 3, 4], "*": [0, 1, 2, 3, 4]},
    }
    for selection, lists in expected.items():
        for field, ids in lists.items():
            page.goto(f"{address}#{selection}&field={field}")
            assert listed(page) == ids
            assert page.locator("[aria-pressed=true] b").last.inner_text() == str(len(ids))


def test_the_questions_csv_has_each_fields_verdict_and_confidence(open_report, receipts):
    first = downloaded(open_report(receipts), "questions")[0]
    columns = ("vic total.correct", "vic shop.correct", "vic shop.confidence")
    assert [first[name] for name in columns] == ["false", "true", "0.99"]
    assert (first["direct total.correct"], first["direct total.confidence"]) == ("false", "")


def test_the_verdict_above_a_category_says_that_it_is_the_whole_runs(open_report, run):
    page = open_report(run)
    page.select_option("#category", "odd")
    assert page.inner_text("#pair").startswith("Over the whole run: vic is better than direct")


@pytest.mark.parametrize(
    ("model", "planner", "cost"),
    [
        ("openai:gpt-4o-mini", "openai:gpt-4o", "2× the calls and 18× the dollars"),
        ("fake", "fake", "2× the calls and 2× the tokens"),
    ],
)
def test_a_verdict_gives_its_cost_in_dollars_too(open_report, tmp_path, model, planner, cost):
    look, plan = call("extract", model=model), call("plan", model=planner)
    rows = [row(QUESTIONS[0], "direct", False, calls=[look])]
    rows += [row(QUESTIONS[0], "vic", True, calls=[plan, look])]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:1], rows))
    assert f"of 1, for {cost}" in page.inner_text(".verdict")


def test_a_letter_typed_in_a_menu_is_no_shortcut(open_report, run):
    page = open_report(run)
    page.focus("#category")
    page.keyboard.type("fj")
    assert (listed(page)[0], shown(page)) == (0, 0)


@pytest.mark.parametrize("width", [1280, 340])
def test_a_link_pasted_into_an_open_tab_scrolls_to_its_question(open_report, run, width):
    page = open_report(run)
    page.set_viewport_size({"width": width, "height": 600})
    page.goto(f"{page.url}#method=vic&question=150")
    assert shown(page) == 150
    assert 0 < page.locator("#detail h3").bounding_box()["y"] < 400


def test_failed_questions_come_last_in_both_orders(open_report, tmp_path):
    rows = [error_row(QUESTIONS[0], "vic")]
    rows += [row(QUESTIONS[n], "vic", True, **rated(n / 10)) for n in (2, 3)]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:4], rows))
    for order, ids in {"least-sure": [2, 3, 0, 1], "surest": [3, 2, 0, 1]}.items():
        page.select_option("#order", order)
        assert listed(page) == ids


def test_an_unrated_answer_is_shown_as_not_checked_and_is_not_counted_as_unsure(
    open_report, tmp_path
):
    rows = [row(q, "direct", True, **UNRATED) for q in QUESTIONS[:2]]
    rows += [
        row(QUESTIONS[0], "vic", True, **rated(0.5)),
        row(QUESTIONS[1], "vic", True, **UNRATED),
    ]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:2], rows))
    assert page.locator(".coverage polyline").count() == 1
    for name, ids in {"unsure": [0], "not checked": [1]}.items():
        page.click(f"[data-filter='{name}']")
        assert listed(page) == ids
    assert page.inner_text("#detail").count("not checked") == 2
    assert "unsure" not in page.inner_text("#detail")
    assert "unrated" not in page.inner_text("main")
    page.select_option("#method", "direct")
    assert page.inner_text("[data-filter=unsure] b") == "0"


def test_each_claim_has_its_verdict_finding_and_source(open_report, tmp_path):
    source = {"image": 1, "box": [0.5, 0.8, 0.9, 0.9], "text": "Due 47.85"}
    claims = [
        {"text": "You owe <b>48</b>.", "main": True, "verdict": "contradicted"}
        | {"finding": "The amount is 47.85.", "sources": [source]},
        {
            "text": "It is late.",
            "main": False,
            "verdict": "unchecked",
            "finding": "",
            "sources": [],
        },
    ]
    trace = rated(1, "contradicted", claims=claims, sources=[source])
    rows = [row(QUESTIONS[0], "vic", False, **trace), row(QUESTIONS[1], "vic", True)]
    page = open_report(write_run(tmp_path / "r", QUESTIONS[:2], rows))
    assert page.locator(".claims dt").all_inner_texts() == ["contradicted", "unchecked"]
    assert page.locator(".claims dd > *").all_inner_texts() == [
        "You owe <b>48</b>.",
        "Found: The amount is 47.85.",
        "Printed: Due 47.85",
        "It is late. (side claim)",
    ]
    assert page.locator(".printed").count() == page.locator(".source").count() == 1
    page.fill("#search", "owe")
    assert listed(page) == [0]


def test_a_gold_amount_is_shown_with_the_currency_that_a_reply_got_wrong(open_report, tmp_path):
    rows = [{"image": Image.new("RGB", (8, 8)), "question": "Total?", "answer": "€17.66"}]
    model = FakeVisionModel(lambda _: "$17.66")
    evaluate("custom", rows, tmp_path / "r", model=model, methods=["direct"])
    page = open_report(tmp_path / "r")
    assert "Correct answer: €17.66" in page.inner_text("#detail")
    assert page.inner_text("[data-filter=wrong] b") == "1"


def test_folders_of_earlier_versions_open(open_report):
    for stored in ("run-v1", "run-v2/run"):
        page = open_report(Path(__file__).parents[1] / "data" / stored)
        assert page.locator(".answer").count() == 2
        assert size(page.locator(".picture img"))
