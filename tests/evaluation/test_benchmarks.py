"""Each benchmark in its three layouts, on small files made here."""

import base64
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from vic_graph.errors import VicInputError
from vic_graph.evaluation import score
from vic_graph.evaluation.datasets import BENCHMARKS, load_questions, sample
from vic_graph.evaluation.grading.verdicts import grade
from vic_graph.evaluation.questions import Expected, Graded, Question


def png(shade):
    file = io.BytesIO()
    Image.new("L", (8, 8), shade).save(file, "PNG")
    return file.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def put_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)


def put_tsv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)


def hf(shade):
    return {"bytes": png(shade), "path": None}


def b64(shade):
    return base64.b64encode(png(shade)).decode()


def mmvp(folder, layout):
    rows = [(n, f"Wings {(n + 1) // 2}?", "ab"[(n + 1) % 2]) for n in (1, 2, 3, 4)]
    options = "(a) Open (b) None"
    if layout == "native":
        lines = "".join(f"{n},{text},{options},({gold})\n" for n, text, gold in rows)
        put(folder / "Questions.csv", f"lndex,Question,Options,Correct Answer\n{lines}")
        for n, *_ in rows:
            put(folder / f"MMVP Images/{n}.jpg", png(n))
    elif layout == "parquet":
        table = [
            {"Index": n, "Question": q, "Options": options, "Correct Answer": a, "image": hf(n)}
            for n, q, a in rows
        ]
        put_parquet(folder / "data/train-0.parquet", table)
    else:
        table = [
            {"index": n, "question": q, "A": "Open", "B": "None", "answer": a, "image": b64(n)}
            for n, q, a in rows
        ]
        put_tsv(folder / "MMVP.tsv", table)
    return [("1", "A", 1, 0), ("2", "B", 2, 0), ("3", "A", 3, 1), ("4", "B", 4, 1)]


def hallusionbench(folder, layout):
    names = ("category", "subcategory", "visual_input", "set_id", "figure_id", "question_id")
    keys = ["VS_map_0_3_0_0", "VS_map_1_3_1_0", "VS_map_2_3_2_0", "VD_ocr_1_3_0_1"]
    rows = [
        dict(zip(names, key.split("_"), strict=True))
        | {"question": "Is it?", "gt_answer": str(n % 2), "filename": f"./x/{n}.png" if n else None}
        for n, key in enumerate(keys)
    ]
    if layout == "native":
        put(folder / "HallusionBench.json", json.dumps(rows))
        for n in (1, 2, 3):
            put(folder / f"hallusion_bench/x/{n}.png", png(n))
    elif layout == "parquet":
        put_parquet(
            folder / "data/image-0.parquet", [rows[n] | {"image": hf(n)} for n in (1, 2, 3)]
        )
        put_parquet(folder / "data/non_image-0.parquet", rows[:1])
    else:
        table = [
            {"index": keys[n], "question": "Is it?", "answer": ("No", "Yes")[n % 2]}
            | {"image": b64(n), "category": keys[n][:2]}
            for n in (1, 2, 3)
        ]
        put_tsv(folder / "HallusionBench.tsv", table)
    return [
        ("VS/map/3/1/0", "yes", 1, 0),
        ("VS/map/3/2/0", "no", 2, 0),
        ("VD/ocr/3/0/1", "yes", 3, 1),
    ]


def pope(folder, layout):
    rows = [(1, "yes", 7), (2, "no", 7), (3, "no", 9)]
    if layout == "native":
        lines = [
            {"question_id": n, "image": f"{i}.jpg", "text": "A dog?", "label": a}
            for n, a, i in rows
        ]
        put(folder / "coco_pope_random.json", "\n".join(map(json.dumps, lines)))
        for shade in (7, 9):
            put(folder / f"val2014/{shade}.jpg", png(shade))
    elif layout == "parquet":
        table = [
            {"question_id": str(n), "question": "A dog?", "answer": a, "category": "random"}
            | {"image_source": f"COCO_{i}", "image": hf(i)}
            for n, a, i in rows
        ]
        put_parquet(folder / "test-0.parquet", table[:1])
        put_parquet(folder / "test-1.parquet", table[1:])
    else:
        table = [
            {"index": n, "question": "A dog?", "answer": a.title(), "category": "random,popular"}
            | {"image": "2" if n == 1 else b64(i)}
            for n, a, i in rows
        ]
        put_tsv(folder / "POPE.tsv", table)
    return [("1", "yes", 7, 0), ("2", "no", 7, 0), ("3", "no", 9, 1)]


def mme(folder, layout):
    text = "Is it? Please answer yes or no."
    rows = [(task, i, a) for task, i in (("color", 1), ("artwork", 2)) for a in ("Yes", "No")]
    if layout == "native":
        put(folder / "color/x.jpg", png(1))
        put(folder / "artwork/images/x.jpg", png(2))
        for name in ("color/x.txt", "artwork/questions_answers_YN/x.txt"):
            put(folder / name, f"{text}\tYes\r\n{text}\tNo\r\n")
    elif layout == "parquet":
        table = [
            {
                "question_id": f"{t}/x.jpg",
                "question": text,
                "answer": a,
                "category": t,
                "image": hf(i),
            }
            for t, i, a in rows
        ]
        put_parquet(folder / "data/test-0.parquet", table)
    else:
        table = [
            {"index": n, "question": text, "answer": a, "category": t, "image_path": f"{t}/x.jpg"}
            | {"image": n - 1 if n % 2 else b64(i)}
            for n, (t, i, a) in enumerate(rows)
        ]
        put_tsv(folder / "MME.tsv", table)
    return [(f"{t}/x.jpg/{n % 2}", a.lower(), i, i - 1) for n, (t, i, a) in enumerate(rows)]


def mathvista(folder, layout):
    about = {"task": "figures", "skills": ["algebra", "logic"]}
    fields = ("answer", "answer_type", "choices", "precision")
    cases = [
        ("A", "text", ["B", "A"], None),
        ("1200", "integer", None, None),
        ("0.50", "float", None, 2.0),
        ("[2014, 2016]", "list", None, None),
    ]
    rows = {
        n: dict(zip(fields, case, strict=True), question="What?") for n, case in enumerate(cases, 1)
    }
    if layout == "native":
        table = {n: r | {"image": f"images/{n}.jpg", "metadata": about} for n, r in rows.items()}
        put(folder / "testmini.json", json.dumps(table))
        put(folder / "query.json", json.dumps(dict.fromkeys(rows, "Hint: What?")))
        for n in rows:
            put(folder / f"images/{n}.jpg", png(n))
    elif layout == "parquet":
        table = [
            r | {"pid": str(n), "query": "Hint: What?", "metadata": about, "decoded_image": hf(n)}
            for n, r in rows.items()
        ]
        put_parquet(folder / "data/testmini-0.parquet", table)
        put_parquet(folder / "data/test-0.parquet", [{"pid": "1001"}])
    else:
        table = [
            r | about | {"index": n, "question": "Hint: What?", "image": b64(n), "precision": ""}
            for n, r in rows.items()
        ]
        put_tsv(folder / "MathVista_MINI.tsv", table)
    return [("1", "B", 1, 0), ("2", "1200", 2, 1), ("3", "0.50", 3, 2), ("4", "[2014, 2016]", 4, 3)]


def seedbench(folder, layout):
    options = dict(zip("ABCD", ("B", "A", "None", "NA"), strict=True))
    rows = [
        {"question_id": str(n), "question": "Which?", "answer": "A", "data_id": f"{n // 2}_1"}
        | {f"choice_{letter.lower()}": text for letter, text in options.items()}
        | {"data_type": "video" if n == 4 else "image", "question_type_id": 10 if n == 4 else 5}
        for n in (1, 2, 3, 4)
    ]
    if layout == "native":
        put(folder / "SEED-Bench.json", json.dumps({"question_type": {}, "questions": rows}))
        for shade in (0, 1):
            put(folder / f"SEED-Bench-image/{shade}_1", png(shade))
    elif layout == "parquet":
        images = [[hf(0)], [hf(1)], [hf(1)], [hf(2), hf(3)]]
        table = [row | {"image": image} for row, image in zip(rows, images, strict=True)]
        put_parquet(folder / "data/test-0.parquet", table)
    else:
        table = [
            {"index": n, "question": "Which?", "answer": "A", "image": b64(n // 2), **options}
            | {"category": "Instances Counting"}
            for n in (1, 2, 3)
        ]
        put_tsv(folder / "SEEDBench_IMG.tsv", table)
    return [("1", "A", 0, 0), ("2", "A", 1, 1), ("3", "A", 1, 1)]


PROMPTS = {
    mmvp: "Wings 1?\nA. Open\nB. None\nAnswer with the option's letter.",
    hallusionbench: "Is it?\nAnswer yes or no.",
    pope: "A dog?\nAnswer yes or no.",
    mme: "Is it? Please answer yes or no.",
    mathvista: "Hint: What?",
    seedbench: "Which?\nA. B\nB. A\nC. None\nD. NA\nAnswer with the option's letter.",
}
CATEGORIES = {
    hallusionbench: ("map",),
    mme: ("color",),
    mathvista: ("figures", "algebra", "logic"),
    seedbench: ("Instances Counting",),
}


@pytest.mark.parametrize("layout", ["native", "parquet", "tsv"])
@pytest.mark.parametrize("write", PROMPTS)
def test_every_layout_gives_the_same_questions(tmp_path, write, layout):
    wanted = write(tmp_path, layout)
    questions = load_questions(write.__name__, tmp_path, need_images=True)
    groups = list(dict.fromkeys(question.group for question in questions))
    found = [(q.id, q.answer, q.pictures[0].read(), groups.index(q.group)) for q in questions]
    assert found == [(id_, gold, png(shade), group) for id_, gold, shade, group in wanted]
    assert questions[0].prompt == PROMPTS[write]
    if write in CATEGORIES:
        assert questions[0].categories == CATEGORIES[write]
    benchmark = BENCHMARKS[write.__name__]
    assert benchmark.metrics([Graded(q, q.answer, True) for q in questions])[benchmark.headline] > 0
    assert benchmark.metrics([])[benchmark.headline] == 0


@pytest.mark.parametrize("write", PROMPTS)
def test_scoring_needs_no_images(tmp_path, write):
    ids = [id_ for id_, *_ in write(tmp_path, "native")]
    for file in [*tmp_path.rglob("*.jpg"), *tmp_path.rglob("*.png"), *tmp_path.rglob("?_1")]:
        file.unlink()
    questions = load_questions(write.__name__, tmp_path, need_images=False)
    text_only = ["VS/map/3/0/0"] * (write is hallusionbench)
    assert [question.id for question in questions] == text_only + ids
    with pytest.raises(VicInputError, match=r"no image file.*--images"):
        load_questions(write.__name__, tmp_path, need_images=True)


@pytest.mark.parametrize(("write", "usual"), [(pope, "val2014"), (mathvista, "images")])
def test_images_may_lie_elsewhere(tmp_path, write, usual):
    wanted = write(tmp_path / "data", "native")
    images = (tmp_path / "data" / usual).rename(tmp_path / "elsewhere")
    questions = load_questions(write.__name__, tmp_path / "data", images=images, need_images=True)
    assert [q.pictures[0].read() for q in questions] == [png(shade) for _, _, shade, _ in wanted]


def test_a_pictures_key_follows_its_content_and_not_its_place(tmp_path):
    def keys(folder):
        return [q.pictures[0].key for q in load_questions("mmvp", folder, need_images=True)]

    mmvp(tmp_path / "a", "native")
    mmvp(tmp_path / "b", "parquet")
    assert keys(tmp_path / "a") == keys(tmp_path / "b")
    put(tmp_path / "a/MMVP Images/1.jpg", png(99))
    assert keys(tmp_path / "a")[0] != keys(tmp_path / "b")[0]


def test_embedded_pictures_can_be_read_from_many_threads(tmp_path):
    rows = [{"index": n, "question": "?", "answer": "no", "image": b64(n)} for n in range(200)]
    put_tsv(tmp_path / "POPE.tsv", rows)
    questions = load_questions("pope", tmp_path, need_images=True)
    with ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda question: question.pictures[0].read(), questions))
    assert read == [png(n) for n in range(200)]


def test_popes_three_splits_in_one_table_keep_their_ids_apart(tmp_path):
    row = {"question_id": "1", "question": "A dog?", "answer": "no", "image": hf(1)}
    put_parquet(tmp_path / "x.parquet", [row | {"category": c} for c in ("adversarial", "random")])
    assert [q.id for q in load_questions("pope", tmp_path, need_images=True)] == ["1", "random/1"]


def test_a_pope_row_counts_in_each_of_its_splits(tmp_path):
    row = {"question": "A dog?", "answer": "Yes", "image": b64(1)}
    splits = ("random,popular,adversarial", "random")
    put_tsv(
        tmp_path / "POPE.tsv", [row | {"index": n, "category": c} for n, c in enumerate(splits)]
    )
    result = score(
        "pope", tmp_path / "POPE.tsv", put(tmp_path / "r.json", '{"0": "Yes", "1": "No"}')
    )
    assert (result["n"], result["accuracy"], result["recall"]) == (2, 3 / 4, 3 / 4)
    assert result["f1_by_split"] == {"adversarial": 1, "popular": 1, "random": 2 / 3}


def test_seed_bench_keeps_both_questions_of_an_id_that_comes_twice(tmp_path):
    row = {"question_id": "49914", "question": "?", "choice_a": "x", "choice_b": "y"}
    data = put(tmp_path / "SEED-Bench.json", json.dumps([row | {"answer": a} for a in "AB"]))
    lines = (json.dumps({"question_id": 49914, "prediction": reply}) for reply in "AB")
    with pytest.warns(UserWarning, match="row 2: the id 49914 comes again, and is 49914/2"):
        result = score("seedbench", data, put(tmp_path / "r.jsonl", "\n".join(lines)))
    assert (result["n"], result["accuracy"]) == (2, 1)


def test_mathvista_shows_its_bare_question_and_takes_a_charts_scale_as_given():
    hint = "Hint: Please answer with a number.\nQuestion: What is the total?"
    row = {"index": 1, "question": hint, "answer": "1.45", "answer_type": "float"}
    (question,) = load_questions("mathvista", [row], need_images=False)
    assert (question.prompt, question.text) == (hint, "What is the total?")
    assert grade(question, "It is 1.45 billion.").correct


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.md": ""}, "holds no questions file"),
        ({"a_pope.json": "", "b_pope.json": ""}, r"several tables \(a_pope.json, b_pope.json\)"),
        ({"pope.json": ""}, "holds no pope questions"),
        ({"pope.json": '{"a": 1}\n{"question_id": 2, "te'}, "from line 2, is not valid JSON"),
        ({"pope.json": '[{"pid": 1}, {"pid": 2}]'}, "rows 1, 2: no 'question_id' column"),
        ({"x.parquet": "version https://git-lfs"}, "not a whole parquet file"),
        ({"x.tsv": "index\tquestion\tanswer\timage\n1\t?\tno\t5"}, "row 2: no row '5' to take"),
    ],
)
def test_bad_data_is_refused_with_its_cause(tmp_path, files, message):
    for name, content in files.items():
        put(tmp_path / name, content)
    with pytest.raises(VicInputError, match=message):
        load_questions("pope", tmp_path, need_images=True)


def test_half_a_pair_has_no_pair_verdict(tmp_path):
    mmvp(tmp_path, "native")
    first, second, third, _ = load_questions("mmvp", tmp_path, need_images=False)
    graded = [Graded(first, "A", True), Graded(second, "A", False), Graded(third, "A", True)]
    assert BENCHMARKS["mmvp"].metrics(graded) == {"accuracy": 2 / 3, "pair_accuracy": 0}


def grouped(groups):
    return [Question(str(n), "?", Expected("yes_no"), "no", str(g)) for n, g in enumerate(groups)]


@given(
    st.lists(st.integers(0, 12), min_size=1), st.integers(1, 20), st.integers(0, 9), st.integers()
)
def test_a_sample_is_whole_groups_within_the_limit_and_grows_with_it(groups, limit, more, seed):
    questions = grouped(groups)
    drawn = sample(questions, limit, seed)
    taken = {question.group for question in drawn}
    assert drawn == [question for question in questions if question.group in taken]
    assert 0 < len(drawn) <= limit or len(taken) == 1
    assert taken <= {question.group for question in sample(questions, limit + more, seed)}


def test_the_seed_chooses_the_sample():
    pairs = grouped(n // 2 for n in range(300))
    assert len(sample(pairs, 60, 0)) == 60
    assert sample(pairs, 60, 0) == sample(pairs, 60, 0) != sample(pairs, 60, 1)
