"""With `evidence`: reading what is printed on the turn's images."""

from vic_graph.looks.pages import choose_pages_for_question, read_pages
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update
from vic_graph.state import Turn


def read(run: Run[Turn]) -> Calls[Update]:
    if not run.settings.evidence:
        return {}
    update = (yield from choose_pages_for_question(run)) if run.state["long_documents"] else {}
    originals = run.state["originals"] | update.get("originals", {})
    run = run.with_state(update | {"originals": originals})
    if run.state["path"] == "adaptive" and not run.model.needs_the_text:
        # The glance has only pixels meanwhile, so that it and the print are two witnesses.
        run.resources.reader.start(run.state["pictures"], originals, run.state.get("readings", []))
        return update | {"readings": []}
    return update | (yield from read_pages(run))
