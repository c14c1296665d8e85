"""What release 0.1 exported, or named in its docs, is still found under the same path."""

from importlib import import_module

import pytest

RELEASED = {
    "": "VicError VicInputError VicModelError VicResult VicSettings aask ask create_vic_graph "
    "load_image load_router",
    ".agents": "VicMiddleware create_vic_tool",
    ".cli": "main",
    ".evaluation": "calibrate evaluate score write_report",
    ".evaluation.answers": "read_answer same_answer",
    ".evaluation.benchmarks": "BENCHMARKS Benchmark benchmark_named load_questions sample",
    ".evaluation.report": "print_table write_report",
    ".evaluation.tables": "Faults Row RowFault cell_text quoted read_rows reading some_of",
    ".images": "ImageBlock ImageSource is_image_block load_image prepare_images thumbnail",
    ".models": "EMBEDDED_MODEL LocalVisionModel model_name resolve_model resolve_models",
    ".prompts": "ANSWER COT EXTRACT EXTRACT_STEP GENERAL_FORMAT GENERAL_STEP PLAN RECONCILE "
    "REFLECT ROUTE",
    ".small_prompts": "EXAMPLES MAX_TOKENS PROMPTS quoted",
    ".testing": "FakeCall FakeVisionModel",
}


@pytest.mark.parametrize("path", RELEASED)
def test_each_name_is_where_it_was(path):
    module = import_module(f"vic_graph{path}")
    assert [name for name in RELEASED[path].split() if not hasattr(module, name)] == []


def test_read_rows_needs_only_a_file(tmp_path):
    from vic_graph.evaluation.tables import read_rows

    (file := tmp_path / "questions.csv").write_text("question,answer\nRed?,yes\n")
    assert [row.get("answer") for row in read_rows(file)] == ["yes"]
