"""A benchmark with no --data, through Hugging Face's own client and a hub on loopback."""

import json

import pytest
from huggingface_hub import constants, snapshot_download

from tests.evaluation import test_benchmarks as layouts
from tests.support.hub import Hub
from vic_graph.cli import main
from vic_graph.errors import VicError
from vic_graph.evaluation import evaluate, score
from vic_graph.evaluation.datasets import load_questions
from vic_graph.testing import FakeVisionModel

REPOS = {
    "mmvp": "MMVP/MMVP",
    "hallusionbench": "lmms-lab/HallusionBench",
    "pope": "lmms-lab/POPE",
    "mme": "lmms-lab/MME",
    "mathvista": "AI4Math/MathVista",
    "seedbench": "lmms-lab/SEED-Bench",
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub() as hub:
        # The client reads its environment variables once, on import.
        settings = {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield hub


@pytest.fixture
def publish(hub, tmp_path):
    def publish(name):
        """Returns the questions' ids. Beside them lie files that are not needed."""
        folder = hub.datasets[REPOS[name]] = tmp_path / name
        wanted = getattr(layouts, name)(folder, "native" if name == "mmvp" else "parquet")
        for unneeded in ("images.zip", "Full/random-0.parquet", "data/validation-0.parquet"):
            layouts.put(folder / unneeded, "Not this one.")
        for shard in list(folder.glob("test-*")):
            shard.rename(folder / "Full" / shard.name.replace("test", "adversarial"))
        return [id for id, *_ in wanted]

    return publish


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("mmvp", [*(f"MMVP Images/{n}.jpg" for n in (1, 2, 3, 4)), "Questions.csv"]),
        ("hallusionbench", ["data/image-0.parquet"]),
        ("pope", ["Full/adversarial-0.parquet", "Full/adversarial-1.parquet"]),
        ("mme", ["data/test-0.parquet"]),
        ("mathvista", ["data/testmini-0.parquet"]),
        ("seedbench", ["data/test-0.parquet"]),
    ],
)
def test_only_the_needed_split_is_fetched(hub, publish, tmp_path, name, files):
    ids = publish(name)
    result = evaluate(name, None, tmp_path / "run", methods="direct", model=FakeVisionModel())
    assert (result["direct"]["n"], sorted(hub.sent)) == (len(ids), files)


def test_the_size_is_said_first_and_nothing_is_fetched_twice(hub, publish, provider, capsys):
    publish("mmvp")
    folder, said = hub.datasets["MMVP/MMVP"], []
    layouts.put(folder / "MMVP Images/5.jpg", bytes(2_500_000))
    hub.on_send = lambda: said.append(capsys.readouterr().err)
    command = ["eval", "mmvp", "--out", str(folder.parent / "run"), "--dry-run"]
    assert main(command) == 0
    assert "Downloading 2.5 MB from the Hugging Face data set MMVP/MMVP" in said[0]
    capsys.readouterr()
    assert main(command) == 0
    assert (len(hub.sent), "ownload" in capsys.readouterr().err) == (6, False)


def test_scoring_fetches_no_images_but_the_questions_that_have_none(hub, publish, tmp_path, capsys):
    publish("mmvp"), publish("hallusionbench")
    replies = layouts.put(tmp_path / "replies.json", json.dumps({"1": "A", "2": "B"}))
    assert main(["score", "mmvp", "--predictions", str(replies), "--json"]) == 0
    assert (json.loads(capsys.readouterr().out)["accuracy"], hub.sent) == (1, ["Questions.csv"])
    replies.write_text(json.dumps({"VS/map/3/0/0": "no", "VS/map/3/1/0": "yes"}))
    assert score("hallusionbench", None, replies)["n"] == 2


def test_another_split_in_the_cache_is_not_read(hub, publish):
    ids = publish("pope")
    layouts.put(hub.datasets["lmms-lab/POPE"] / "data/test-0.parquet", "All three splits.")
    snapshot_download("lmms-lab/POPE", repo_type="dataset")
    assert [each.id for each in load_questions("pope", None, need_images=True)] == ids


def test_with_no_hub_a_whole_copy_opens_and_half_of_one_does_not(hub, publish):
    ids = publish("pope")

    def load(*, is_down):
        hub.is_down = is_down
        return [each.id for each in load_questions("pope", None, need_images=True)]

    hub.refused.add("Full/adversarial-1.parquet")
    for is_down in (True, False, True):
        with pytest.raises(VicError, match=r"Cannot fetch .* lmms-lab/POPE\. .* --data"):
            load(is_down=is_down)
    hub.refused.clear()
    assert load(is_down=False) == load(is_down=True) == ids


def test_a_data_set_whose_files_have_moved_says_so(hub, publish):
    publish("mme")
    (hub.datasets["lmms-lab/MME"] / "data/test-0.parquet").unlink()
    with pytest.raises(VicError, match="--data"):
        load_questions("mme", None, need_images=True)


def test_your_own_table_cannot_be_fetched(hub, provider, tmp_path, capsys):
    assert main(["eval", "custom", "--out", str(tmp_path / "run")]) == 2
    assert "Give --data" in capsys.readouterr().err
