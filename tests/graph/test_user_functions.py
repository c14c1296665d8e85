import pytest
from pydantic import create_model

from tests.support.pictures import page
from tests.support.replies import by_node
from vic_graph import VicError, VicInputError, aask, ask, create_vic_graph
from vic_graph.testing import FakeVisionModel, rated_reply

PAGE = page((2100, 2400))
Order = create_model("Order", total=float, amounts=list[float])
BOX = [0.1, 0.2, 0.5, 0.4]


@pytest.mark.parametrize(
    ("ours", "theirs", "confidence", "doubts"),
    [(0.99, 0.2, 0.2, ["rater"]), (0.3, 0.97, 0.97, []), (0.3, None, 0.3, ["low_probability"])],
)
def test_a_rater_replaces_our_figure_or_keeps_it(ours, theirs, confidence, doubts):
    claims, model = [], by_node(direct=rated_reply("Red", ours))
    result = ask(
        "Colour?", PAGE, model=model, strategy="direct", rater=lambda c: claims.append(c) or theirs
    )
    assert (result.confidence, result.doubts) == (confidence, doubts)
    (claim,) = claims
    assert (claim.question, claim.path, claim.value) == ("Colour?", None, "Red")
    assert (claim.confidence, [image.size for image in claim.images]) == (ours, [(2100, 2400)])


async def test_a_rater_sees_each_leaf_and_can_send_adaptive_deeper():
    seen = []

    def no_nines(claim):
        seen.append(claim.path)
        return 0.1 if claim.value == 9 else None

    model = by_node(glance={"total": 8, "amounts": [3, 9]}, closer={"amounts": [3, 5]})
    options = {"response_format": Order, "strategy": "adaptive", "rater": no_nines}
    result = await aask(None, PAGE, model=model, **options)
    assert (result.structured_response.amounts, result.unsure) == ([3, 5], False)
    assert seen == ["total", *["amounts.0", "amounts.1"] * 2]


@pytest.mark.parametrize("settings", [{"strategy": "adaptive"}, {"extraction": "closer"}])
def test_a_locator_chooses_the_views_and_in_vic_gets_no_question(image, settings):
    told = []

    def locator(sought, images):
        told.append(sought)
        return [{"image": len(images), "box": BOX}]

    model = by_node(glance=rated_reply("Hm", 0.3), closer="Red")
    result = ask("Secret?", image, PAGE, model=model, locator=locator, **settings)
    assert result.regions == [{"image": 2, "box": BOX}]
    assert ["Secret" in text for text in told] == ["strategy" in settings]


def test_where_a_locator_finds_nothing_ours_is_used():
    options = {"model": FakeVisionModel(), "extraction": "closer"}
    ours = ask("?", PAGE, **options).regions
    assert ask("?", PAGE, locator=lambda *_: [], **options).regions == ours != []


@pytest.mark.parametrize(
    ("role", "result", "cause"),
    [
        ("rater", KeyError("total"), "KeyError"),
        ("rater", 95, "from 0 to 1"),
        ("rater", float("nan"), "from 0 to 1"),
        ("locator", OSError("no weights"), "no weights"),
        ("locator", [{"image": 1, "box": [10, 20, 300, 400]}], "from 0 to 1"),
        ("locator", [{"image": 0, "box": BOX}], "from 1 to 1"),
    ],
)
def test_a_fault_names_its_function(image, role, result, cause):
    def mine(*_):
        if isinstance(result, Exception):
            raise result
        return result

    with pytest.raises(VicError, match=f"The {role} mine failed.*{cause}"):
        ask("?", image, model=FakeVisionModel(), extraction="closer", **{role: mine})


def test_what_cannot_be_called_is_refused_when_the_graph_is_built():
    with pytest.raises(VicInputError, match="rater must be a plain function"):
        create_vic_graph(FakeVisionModel(), rater=0.9)
