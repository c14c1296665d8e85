"""Check right and wrong answers with replies that a model writes by other means than an API.

python -m benchmarks.written_replies FOLDER [--evidence]    # needs VIC_DATA

FOLDER/cases.jsonl has an `image`, `question`, `answer` and `right` for each case. Each request
that has no reply yet is saved as FOLDER/LABEL/NAME.request.txt, which names its images. Save its
reply as NAME.reply.txt and run again. Give each label's folder to a conversation of its own.
"""

import argparse
import base64
import hashlib
import io
import json
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks.halves import folder_of
from vic_graph import check
from vic_graph.testing import FakeCall, FakeVisionModel


class NoReplyYet(Exception):
    pass


def name_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def written_reply(call: FakeCall, folder: Path) -> str:
    (folder := folder / str(call.node)).mkdir(exist_ok=True)
    images = []
    for block in call.images:
        if not (path := folder / f"{name_of(block['base64'])}.png").exists():
            Image.open(io.BytesIO(base64.b64decode(block["base64"]))).save(path)
        images.append(f"[image: {path.name}]")
    request = "\n".join([*images, call.text])
    if (reply := folder / f"{name_of(request)}.reply.txt").exists():
        return reply.read_text()
    (folder / f"{name_of(request)}.request.txt").write_text(request)
    raise NoReplyYet(call.node)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--evidence", action="store_true")
    args = parser.parse_args()
    model, counts = FakeVisionModel(lambda call: written_reply(call, args.folder)), Counter[str]()
    for case in map(json.loads, (args.folder / "cases.jsonl").read_text().splitlines()):
        image, keywords = folder_of(case["image"]), {"model": model, "evidence": args.evidence}
        try:
            result = check(case["answer"], image, question=case["question"], **keywords)
        except NoReplyYet as label:
            counts[f"waiting for {label}"] += 1
            continue
        counts[f"{'right' if case['right'] else 'wrong'}, {'un' * result.unsure}sure"] += 1
        counts.update(calls=len(result.calls), claims=len(result.claims))
        if result.unsure == case["right"]:
            print(case["image"], case["answer"], result.doubts, *result.warnings, sep="\n  ")
            for claim in result.claims:
                print(f"  {claim['verdict']}: {claim['text']} Found: {claim['finding']}")
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
