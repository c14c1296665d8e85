import pytest
from pydantic import ValidationError

from vic_graph import VicSettings, create_vic_graph
from vic_graph.testing import FakeVisionModel


class Tagged(VicSettings):
    tags: list[str] = []  # noqa: RUF012


def test_a_subclass_may_have_a_list_of_its_own(image):
    graph = create_vic_graph(FakeVisionModel(), settings=Tagged(tags=["a"]))
    context = Tagged(tags=["b"], strategy="direct")
    assert graph.invoke({"question": "?", "images": [image]}, context=context)["answer"] == "Yes."


def test_a_list_that_slipped_past_validation_is_refused_by_name(image):
    settings = VicSettings().model_copy(update={"strategy": ["vic"]})
    with pytest.raises(ValidationError, match="strategy"):
        create_vic_graph(FakeVisionModel(), settings=settings).invoke(
            {"question": "?", "images": [image]}
        )
