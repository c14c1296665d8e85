"""Reading the turn's images, and choosing which pages of its long documents are among them."""

from collections.abc import Sequence

from vic_graph.conversation.image_names import pages_named
from vic_graph.evidence.excerpts import warnings_of_cut
from vic_graph.evidence.page_choice import PAGES_ON_DOUBT, USUAL_PAGES, choose_pages, read_scans
from vic_graph.images.documents import numbers_of
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.run import Run
from vic_graph.runtime import Awaiting, Calls, Update, emit
from vic_graph.state import Turn


def read_pages(run: Run[Turn], *, announce: bool = True) -> Calls[Update]:
    state, reader = run.state, run.resources.reader
    earlier = state.get("readings", [])
    readings = yield Awaiting(reader.start(state["pictures"], state["originals"], earlier))
    if announce:
        emit("read", lines=sum(len(reading["lines"]) for reading in readings))
        for reading in readings:
            turned = [f"was turned by {reading['turn']} degrees for the model."] * bool(
                reading["turn"]
            )
            ends = [*turned, *reading.get("warnings", ())]
            run.warnings.extend(f"Image {reading['image']} {end}" for end in ends)
        run.warnings.extend(warnings_of_cut(readings, run.model.style))
    return {"readings": readings}


def await_reading(run: Run[Turn], *, announce: bool = True) -> Calls[Update]:
    """For a glance, `read` only starts the reader."""
    is_under_way = run.settings.evidence and not run.state["readings"]
    return (yield from read_pages(run, announce=announce)) if is_under_way else {}


def choose_pages_for_question(run: Run[Turn]) -> Calls[Update]:
    """Where a plan comes first, its steps will choose, but scans are read before any call."""
    state = run.state
    if state["path"] == "vic":
        yield Awaiting(
            read_scans(state["long_documents"], state["originals"], run.resources.reader)
        )
        return {}
    if run.schema:
        fields = [f"{field.label} {field.description}" for field in run.schema.fields]
        context = "" if state["asked"] == FIELDS_QUESTION else state["asked"]
        return (yield from choose_pages_for(run, fields, context))
    given = [state["new_draft"]["stated"]] if state["new_draft"] else []
    # A follow-up leans on the last exchange's words, but not on the pages that it named.
    context = pages_named(" ".join(state["recent_turns"][-2:]))[1]
    return (yield from choose_pages_for(run, [state["asked"], *given], context))


def choose_pages_for(run: Run[Turn], sought: Sequence[str], context: str = "") -> Calls[Update]:
    state, documents = run.state, run.state["long_documents"]
    choosing = choose_pages(
        documents,
        state["pictures"],
        state["originals"],
        run.resources.reader,
        sought=sought,
        context=context,
        max_side=run.settings.max_image_side,
        count=PAGES_ON_DOUBT if state["stage"] else USUAL_PAGES,
    )
    chosen = yield Awaiting(choosing)
    run.warnings.extend(chosen.warnings)
    # What a glance was sure of still stands on the pages that it was shown.
    earlier = state["unrivalled_images"] if state["stage"] else []
    earlier_lines = state.get("unrivalled_lines", []) if state["stage"] else []
    pages = set().union(*map(numbers_of, documents))
    others = [each for each in state["resized"] if each["image"] not in pages]
    return {
        "pictures": chosen.pictures,
        "resized": others + chosen.resized,
        "unrivalled_images": sorted({*(earlier or ()), *chosen.unrivalled}),
        "unrivalled_lines": sorted({*earlier_lines, *chosen.unrivalled_lines}),
    } | ({"originals": chosen.originals} if chosen.originals else {})
