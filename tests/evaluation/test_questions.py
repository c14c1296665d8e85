from tests.evaluation.runs import Exam
from vic_graph.evaluation.datasets import load_questions


def test_a_question_offers_its_first_picture_where_images_were_asked_for(tmp_path):
    table = Exam.make(tmp_path, questions=1).table
    (question,) = load_questions("custom", table, need_images=True)
    assert question.picture.read() == (tmp_path / "1.png").read_bytes()
    assert load_questions("custom", table, need_images=False)[0].picture is None
