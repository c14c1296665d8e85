"""What release 0.1 exported, or named in its docs, is still found under the same path."""

from importlib import import_module

import pytest

RELEASED = {
    "": "VicError VicInputError VicModelError VicResult VicSettings aask ask create_vic_graph "
    "load_image load_router",
    ".agents": "VicMiddleware create_vic_tool",
    ".cli": "main",
    ".evaluation": "calibrate evaluate score write_report",
    ".evaluation.report": "print_table write_report",
    ".images": "ImageBlock ImageSource is_image_block load_image prepare_images thumbnail",
    ".models": "EMBEDDED_MODEL LocalVisionModel resolve_model",
    ".prompts": "ANSWER COT EXTRACT EXTRACT_STEP GENERAL_FORMAT GENERAL_STEP PLAN RECONCILE "
    "REFLECT ROUTE",
    ".testing": "FakeCall FakeVisionModel",
}


@pytest.mark.parametrize("path", RELEASED)
def test_each_name_is_where_it_was(path):
    module = import_module(f"vic_graph{path}")
    assert [name for name in RELEASED[path].split() if not hasattr(module, name)] == []
