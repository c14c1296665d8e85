"""Which of a conversation's images reach the provider, and under which numbers."""

import pytest
from langchain_core.messages import AIMessage, SystemMessage, ToolMessage

from tests.images.pictures import colours_in, images_in
from tests.support.pictures import picture
from tests.support.provider import usual_reply
from vic_graph import VicInputError

RED, GREEN, BLUE = map(picture, ("red", "green", "blue"))
BROKEN = {"type": "image", "base64": "bm90IGFuIGltYWdl", "mime_type": "image/png"}


def planning(provider, step):
    plan = f"1. {step}\n2. Answer in one word."
    provider.respond = lambda request: usual_reply(request) if request.images else plan


def screenshots(*blocks):
    for number, block in enumerate(blocks):
        yield AIMessage("", tool_calls=[{"name": "screen", "args": {}, "id": str(number)}])
        yield ToolMessage([block], tool_call_id=str(number))


def labels(request):
    """The text just before each image."""
    parts = [("text", ""), *request.parts]
    return [parts[index - 1][1] for index, (kind, _) in enumerate(parts) if kind == "image"]


def test_a_lone_image_has_no_number(say, provider):
    assert say(["What is it?", RED])["images"] == [1]
    assert not any("Image 1" in request.text for request in provider.requests)


def test_numbers_stand_where_the_images_stood_and_blind_looks_get_only_those(say, provider):
    say(["Before:", RED, "After:", BLUE, "What changed?"])
    plan, look, answer = provider.requests
    assert all("Before: Image 1\nAfter: Image 2\nWhat changed?" in r.text for r in (plan, answer))
    assert labels(look) == labels(answer) == ["Image 1:", "Image 2:"]
    assert colours_in(look) == ["red", "blue"]
    assert "Before" not in look.text


@pytest.mark.parametrize("extraction", ["single", "multi", "parallel", "closer"])
@pytest.mark.parametrize("as_form", [False, True])
def test_an_earlier_image_that_the_plan_names_is_brought_in(say, provider, extraction, as_form):
    for text, image in (("My circle.", RED), ("Another.", GREEN), ("A third.", BLUE)):
        say(inputs={"question": text, "images": [image]}) if as_form else say([text, image])
    planning(provider, "Name the colour in Image 1.")
    trace = say(["What colour was the first photo?"], extraction=extraction)
    plan, look, answer = provider.requests
    assert 'Image 1: sent by the user in turn 1, with "My circle."' in plan.text
    assert colours_in(look) == colours_in(answer) == ["red", "blue"]
    assert labels(look) == ["Image 1:", "Image 3:"]
    assert "My circle" not in look.text
    assert "not shown:\nImage 2: sent by" in answer.text
    assert "Image 1: sent by" not in answer.text
    assert (trace["images"], trace["warnings"]) == ([1, 3], [])


def test_an_image_that_was_brought_in_is_gone_by_the_next_turn(say, provider):
    say(["One.", RED])
    planning(provider, "Compare Image 1 with Image 2.")
    assert say(["Two.", BLUE])["images"] == [1, 2]
    planning(provider, "Look at Image 7.")
    assert say(["And now?"])["images"] == [2]


def test_a_closer_look_at_an_image_that_was_brought_in_is_cut_from_its_original(say, provider):
    say(["One.", picture("red", (900, 900))], max_image_side=300)
    planning(provider, "Read Image 1.")
    trace = say(["Two.", BLUE], max_image_side=300, extraction="closer")
    assert {region["image"] for region in trace["regions"]} == {1}
    assert trace["resized"] == [{"image": 1, "original": [900, 900], "sent": [300, 300]}]
    assert {max(view.size) for view in images_in(provider.requests[-1])[2:]} == {300}


def test_a_named_image_that_is_unusable_costs_a_warning(say, provider):
    planning(provider, "Compare Image 1 with Image 2.")
    trace = say(["One.", BROKEN], AIMessage("Hm."), ["Two.", BLUE])
    assert trace["images"] == [2]
    assert "passed over. Image 1 is not a PNG" in trace["warnings"][0]


def test_a_named_image_makes_room_in_a_full_turn(say, provider):
    planning(provider, "Compare Image 1 with Image 17.")
    trace = say(["One.", RED], AIMessage("Seen."), ["More.", *[BLUE] * 16])
    assert trace["images"] == [*range(1, 16), 17]
    assert trace["warnings"] == ["Left out, to keep within 16 images: Image 16."]


@pytest.mark.parametrize(
    ("earlier", "colours"),
    [(0, ["blue"]), (1, ["green", "blue"]), (9, ["red", "green", "blue"])],
)
def test_earlier_images_serve_a_strategy_with_no_plan(say, provider, earlier, colours):
    for image in (RED, GREEN, BLUE):
        say(["Look.", image], strategy="direct", earlier_images=earlier)
    (request,) = provider.requests
    assert colours_in(request) == colours
    assert ("not shown:\nImage 1" in request.text) == (earlier < 2)


@pytest.mark.parametrize(
    "messages",
    [
        [[RED], [BLUE], ["Which is darker?"]],
        [["Which is darker?"], [RED], [BLUE]],
        [[RED], ["Which is darker?"], [BLUE]],
        [["Two of them.", RED], ["Which is darker?", BLUE]],
    ],
)
def test_user_messages_in_a_row_are_one_turn(say, provider, messages):
    say(["Old.", GREEN])
    assert say(*messages)["warnings"] == []
    assert colours_in(provider.requests[-1]) == ["red", "blue"]
    assert "Which is darker?" in provider.requests[0].text.partition("Question:")[2]


@pytest.mark.parametrize("messages", [[["Well?"], [BROKEN]], [[BROKEN], ["Well?"]]])
def test_a_bad_image_in_a_message_of_its_own_is_named(say, messages):
    say(["Old.", GREEN])
    with pytest.raises(VicInputError, match="Image 2 is not a PNG"):
        say(*messages)


@pytest.mark.parametrize(
    "block", [BLUE, {"type": "image_generation_call", "id": "1", "result": BLUE["base64"]}]
)
def test_an_image_that_the_assistant_sent_counts(say, provider, block):
    say(["Make it blue.", RED], AIMessage([block]), ["Is that blue?"], strategy="direct")
    assert colours_in(provider.requests[0]) == ["red", "blue"]


def test_an_image_with_only_a_system_message_is_answered(say, provider):
    say(SystemMessage("Transcribe each receipt."), [RED])
    plan, look, answer = provider.requests
    assert ["Transcribe" in request.text for request in (plan, look, answer)] == [True, False, True]
    say([BLUE])
    assert colours_in(provider.requests[-1]) == ["blue"]


def test_past_the_limit_the_newest_tool_images_are_kept(say, provider):
    trace = say(["Is it done?", GREEN], *screenshots(*[RED] * 19, BLUE))
    assert colours_in(provider.requests[-1]) == ["green", *["red"] * 14, "blue"]
    assert trace["images"] == [1, *range(7, 22)]
    assert trace["warnings"][0].endswith("Left out: Images 2 to 6.")


def test_too_many_of_the_users_own_are_refused(say, provider):
    with pytest.raises(VicInputError, match=r"17 images.*at most 16"):
        say(["Well?", *[RED] * 9], [RED] * 8)
    assert provider.requests == []


@pytest.mark.parametrize(("numbers", "colours"), [([-1], ["blue"]), ([2, 1], ["red", "green"])])
def test_image_numbers_choose(say, provider, numbers, colours):
    say(["Well?", RED], *screenshots(GREEN, BLUE), inputs={"image_numbers": numbers})
    assert colours_in(provider.requests[-1]) == colours


@pytest.mark.parametrize("numbers", [[2], [0], [-2], ["1"], "1", [True]])
def test_an_image_number_that_is_none_is_refused(say, numbers):
    with pytest.raises(VicInputError, match=r"There is no image|whole numbers"):
        say(["Well?", RED], inputs={"image_numbers": numbers})


@pytest.mark.parametrize(
    "block",
    [
        {"type": "audio", "base64": "AAAA", "mime_type": "audio/wav"},
        {"type": "video", "url": "clip.mp4"},
        {"type": "file", "base64": "YSxi", "mime_type": "text/csv"},
        {"type": "file", "file_id": "file-1", "mime_type": "application/pdf"},
        {"type": "text-plain", "text": "a", "mime_type": "text/plain"},
    ],
    ids=lambda block: block.get("mime_type", "video"),
)
def test_an_attachment_that_is_passed_over_gets_a_warning(say, block):
    (beside_an_image,) = say(["Well?", RED, block])["warnings"]
    assert say(["Thanks. And this?", BLUE])["warnings"] == []
    (alone,) = say(["And this?", block])["warnings"]
    assert "was passed over" in alone == beside_an_image


def test_the_planner_is_shown_no_file_name(say, provider):
    say(["Here is ponzo.jpg", RED], strategy="auto")
    say(["In muller-lyer.png, is the top line longer?", BLUE], strategy="auto")
    route, plan, _, answer = provider.requests
    assert not [r for r in (route, plan) if "ponzo" in r.text or "muller" in r.text]
    assert "In muller-lyer.png, is" in answer.text
