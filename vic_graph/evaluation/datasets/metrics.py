"""The sums that several benchmarks share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from vic_graph.evaluation.questions import Graded


def share(verdicts: Iterable[bool]) -> float:
    counted = list(verdicts)
    return sum(counted) / len(counted) if counted else 0.0


def accuracy(graded: Iterable[Graded]) -> float:
    return share(item.correct for item in graded)


def accuracy_only(graded: Sequence[Graded]) -> dict[str, float]:
    return {"accuracy": accuracy(graded)}


def verdicts_by_group(graded: Iterable[Graded], fact: str = "") -> Iterable[list[bool]]:
    """The verdicts of each group, or of each part of a group that shares a fact."""
    groups = defaultdict(list)
    for item in graded:
        groups[item.question.group, item.question.facts.get(fact)].append(item.correct)
    return groups.values()


def pair_accuracy(graded: Iterable[Graded]) -> float:
    """The share of pairs with both right. Half a pair has no verdict, and is left out."""
    return share(all(pair) for pair in verdicts_by_group(graded) if len(pair) > 1)


def yes_metrics(graded: Sequence[Graded]) -> dict[str, float]:
    """Yes is the positive class. An unparsed reply is not a yes."""
    said_yes = [item for item in graded if item.extracted == "yes"]
    precision = accuracy(said_yes)
    recall = share(item.extracted == "yes" for item in graded if item.question.answer == "yes")
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if recall else 0.0,
        "yes_ratio": len(said_yes) / len(graded) if graded else 0.0,
    }


def accuracy_by_category(graded: Iterable[Graded]) -> dict[str, float]:
    verdicts = defaultdict(list)
    for item in graded:
        for category in item.question.categories:
            verdicts[category].append(item.correct)
    return {category: share(verdicts[category]) for category in sorted(verdicts)}


def accuracy_by_field(graded: Iterable[Graded]) -> dict[str, float]:
    verdicts = defaultdict(list)
    for item in graded:
        for path, is_right in item.fields.items():
            verdicts[path].append(is_right)
    return {path: share(each) for path, each in verdicts.items()}
