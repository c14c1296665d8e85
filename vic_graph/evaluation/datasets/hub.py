"""A benchmark's files from its Hugging Face data set, kept in that library's cache."""

import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from vic_graph.errors import MissingExtraError, VicError, VicInputError
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.source import Source


def fetch(benchmark: Benchmark, *, need_images: bool) -> Source:
    """Download what the cache lacks, and say its size first."""
    if (hub := benchmark.hub) is None:
        raise VicInputError(f"The benchmark {benchmark.name} reads your own table. Give --data.")
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.errors import DryRunError
        from huggingface_hub.utils.tqdm import disable_progress_bars
    except ImportError as error:
        raise MissingExtraError("Fetching a benchmark", "eval") from error
    tables = [hub.questions, *([] if need_images else hub.text_only)]
    patterns = [*tables, *(hub.images if need_images else [])]
    wanted: dict[str, Any] = {"repo_type": "dataset", "allow_patterns": patterns}
    try:
        size = 0
        # With no hub in reach, the download still opens a whole copy in the cache.
        with disable_progress_bars(), suppress(DryRunError):
            listed = snapshot_download(hub.repo, dry_run=True, **wanted)
            size = sum(file.file_size or 0 for file in listed if file.will_download)
        if size:
            said = f"Downloading {_in_words(size)} from the Hugging Face data set {hub.repo}"
            print(f"{said} ({hub.questions}).", file=sys.stderr, flush=True)
        with nullcontext() if size else disable_progress_bars():
            folder = Path(snapshot_download(hub.repo, **wanted))
    except Exception as error:  # The hub's client passes on its HTTP library's errors too.
        reason = str(error).strip().partition("\n")[0]
        raise VicError(
            f"Cannot fetch the Hugging Face data set {hub.repo}. Try again, or name a copy with "
            f"--data. {reason}"
        ) from error
    # By name, since the cache may hold other splits.
    files = tuple(file for pattern in tables for file in sorted(folder.glob(pattern)))
    if not files:
        raise VicError(f"{hub.repo} no longer holds {hub.questions}. Name a copy with --data.")
    return Source(folder, files=files)


def _in_words(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 0.1):.1f} MB"
