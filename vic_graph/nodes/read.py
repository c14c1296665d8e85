"""Reading what is printed on the turn's images, without knowing the question."""

from vic_graph.evidence.excerpts import warnings_of_cut
from vic_graph.evidence.finding import pages_of
from vic_graph.resources import Resources
from vic_graph.runtime import Update, emit
from vic_graph.state import ReadInput


def read(state: ReadInput, resources: Resources) -> Update:
    earlier = state.get("readings", [])
    readings = resources.reader.read_images(state["pictures"], state["originals"], earlier)
    emit("read", lines=sum(len(reading["lines"]) for reading in readings))
    warnings = [
        f"Image {reading['image']} was turned by {reading['turn']} degrees for the model."
        for reading in readings
        if reading["turn"]
    ]
    is_small = resources.is_small(state)
    warnings += warnings_of_cut(pages_of(readings), is_small=is_small)
    return {"readings": readings, "warnings": warnings}
