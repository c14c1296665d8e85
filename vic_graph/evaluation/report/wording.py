"""Figures and verdicts in words, so that the terminal and the page say the same."""

import json
import math
from collections import Counter

from vic_graph.evaluation.analysis.acceptance import Acceptance, Tally
from vic_graph.evaluation.analysis.comparison import Comparison, RunSummary
from vic_graph.evaluation.analysis.costs import Cost
from vic_graph.evaluation.analysis.results import Results
from vic_graph.evaluation.analysis.scores import MethodSummary, is_score
from vic_graph.evaluation.analysis.statistics import Difference, Estimate
from vic_graph.evaluation.runs.methods import definition_of
from vic_graph.settings import VicSettings

NONE = "-"
BASELINE = "commonest"
COST_NAMES = ["calls", "tokens in", "tokens out", "seconds", "$ per 1,000"]
_LONGEST_VALUE = 60
_DEFAULTS = definition_of(VicSettings())


def metric_name(name: str) -> str:
    return name.replace("_", " ").replace("f1", "F1").replace("anls", "ANLS")


def metric(name: str, estimate: Estimate | None) -> tuple[str, str]:
    """The value and its interval. Shares become percentages."""
    if estimate is None:
        return NONE, ""
    scale, digits = (1, 0) if is_score(name) else (100, 1)
    ends = ", ".join(f"{end * scale:.{digits}f}" for end in estimate.interval or ())
    return f"{estimate.value * scale:.1f}", ends and f"({ends})"


def points(difference: Difference) -> tuple[str, str]:
    low, high = difference.interval
    return f"{difference.value * 100:+.1f}", f"({_signed(low)}, {_signed(high)})"


def _signed(end: float) -> str:
    """Which side of zero an end is on decides the verdict, so it is not rounded to zero."""
    return f"{end * 100:+.1g}" if 0 < abs(end) < 0.0005 else f"{end * 100:+.1f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def cost(spent: Cost | None) -> list[str]:
    """One figure for each of COST_NAMES."""
    if spent is None:
        return [NONE] * len(COST_NAMES)
    tokens = [NONE if n is None else f"{n:,.0f}" for n in (spent.input_tokens, spent.output_tokens)]
    return [f"{spent.calls:.2f}", *tokens, f"{spent.seconds:.2f}", _dollars(spent.dollars)]


def _dollars(each: float | None) -> str:
    if each is None:
        return NONE
    return f"{each * 1000:.2g}" if 0 < each < 0.0001 else f"{each * 1000:,.2f}"


def counts(method: MethodSummary) -> dict[str, str]:
    figures = {name: f"{n:,}" for name, n in method.counts.items()}
    return figures | ({} if method.auroc is None else {"AUROC": f"{method.auroc:.2f}"})


def fields(summary: RunSummary) -> dict[str, list[tuple[str, str]]]:
    """Each field's accuracy by each method, and then the whole object's."""
    scores = [method.scores for method in summary.methods]
    paths = dict.fromkeys(path for each in scores for path in each.fields)
    rows = {path: [metric("accuracy", each.fields.get(path)) for each in scores] for path in paths}
    whole = [metric("accuracy", each.metrics.get("accuracy")) for each in scores]
    return rows and rows | {"(whole object)": whole}


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def rated_things(results: Results) -> str:
    return "fields" if results.is_rated_by_field else "answers"


def accepted(found: Acceptance, results: Results, accuracy: float) -> str:
    said = _promise(found, results, accuracy)
    weak = [
        f"{path} ({share_of(field['accuracy'])})"
        for path, field in found["fields"].items()
        if field["accuracy"] is not None and field["accuracy"] < accuracy
    ]
    if weak:
        said += f" Some fields fall short by themselves: {', '.join(weak)}."
    if near := sum(each.is_near_miss for each in results.ratings):
        said += f" This counts {count(near, 'nearly right name')} as wrong."
    if failed := len(results.failures.keys() - results.outcomes.keys()):
        said += f" It leaves out {count(failed, 'question')} that failed."
    return said


def share_of(share: float | None) -> str:
    """Rounded down, so that what falls short is not shown as enough."""
    return NONE if share is None else f"{math.floor(round(share * 1000, 6)) / 10:g}%"


def _promise(found: Acceptance, results: Results, accuracy: float) -> str:
    wanted, things = f"{accuracy * 100:g}%", rated_things(results)
    if found["accept_above"] is not None:
        return (
            f"accept from confidence {found['accept_above']:g}: "
            f"{share_of(found['accepted'])} of {things} are accepted, and in the long run at "
            f"least {wanted} of those are right, counting each image once."
        )
    said = f"no threshold can promise {wanted} right."
    if not Tally.of(results.ratings).reaches(accuracy):
        return (
            f"{said} More questions would have to go better than these: no threshold that accepts "
            f"a tenth of these {things} reaches {wanted} on them."
        )
    said += f" The surest of these {things} reach {wanted}, but the sample is too small."
    if needed := found["questions_needed"]:
        return (
            f"{said} It would take about {needed:,} questions in place of "
            f"{len(results.outcomes):,}, on new images, if they go as these did."
        )
    return f"{said} With so thin a margin, more questions may not be enough."


def setting(summary: RunSummary) -> str:
    run = summary.run
    groups = len({question.group for question in run.questions.values()})
    repeats = " or ".join(map(str, sorted(set(run.repeats.values()))))
    parts = {
        f"{count(len(run.questions), 'question')} in {count(groups, 'group')}": True,
        f"{repeats} repeats": any(n > 1 for n in run.repeats.values()),
        f"model {run.model}": run.model != "unknown",
        f"planner {run.planner}": run.planner != run.model,
        f"judge {run.judge}": run.judge,
        f"scorer {run.scorer}": run.scorer,
    }
    return ", ".join(part for part, applies in parts.items() if applies)


def reference_name(comparison: Comparison) -> str:
    reference = comparison.reference
    return reference.name if reference.run is comparison.method.run else reference.label


def verdict(comparison: Comparison) -> str:
    method, reference = comparison.method.name, reference_name(comparison)
    if comparison.difference.verdict != "no clear difference":
        return f"{method} is {comparison.difference.verdict} than {reference}"
    return f"No clear difference between {method} and {reference}"


def correction(comparison: Comparison) -> str:
    n = comparison.corrected_for
    return f", corrected for {n} comparisons" if n > 1 else ""


def value(setting: object) -> str:
    if setting is None:
        return "not set"
    return setting if isinstance(setting, str) else json.dumps(setting, ensure_ascii=False)


def how_they_differ(comparison: Comparison) -> str:
    """Empty where their names say it all, as for vic against direct."""
    method, reference = comparison.method, comparison.reference
    # A default that only one of the two has a use for follows from their other settings.
    differing = {
        key: pair
        for key, pair in comparison.differing.items()
        if [each for each in pair if each is not None] != [_DEFAULTS.get(key)]
    }
    if differing == {"strategy": (method.name, reference.name)}:
        return ""
    # Beside a function or a file of predictions, every setting would be listed as not set.
    if any(_is_opaque(each) for each in (method, reference)):
        return (
            f"{method.name} is {_kind(method)}; {reference_name(comparison)} is {_kind(reference)}."
        )
    if not differing:
        return f"{method.name} and {reference_name(comparison)} have the same settings."
    listed = ", ".join(_change(key, *map(value, pair)) for key, pair in differing.items())
    return f"{method.name} differs from {reference_name(comparison)} in {listed}."


def _is_opaque(method: MethodSummary) -> bool:
    return "function" in method.definition or "predictions" in method.definition


def _kind(method: MethodSummary) -> str:
    definition = method.definition
    if "function" in definition:
        models = " and ".join(sorted({name for each in method.results for name in each.models}))
        return f"your own code ({definition['function']}){models and f' on {models}'}"
    if "predictions" in definition:
        return "scored predictions"
    return f"the {definition.get('strategy')} strategy on {definition.get('model', 'a server')}"


def _change(key: str, own: str, theirs: str) -> str:
    if key.endswith("_prompt") or own == theirs or max(len(own), len(theirs)) > _LONGEST_VALUE:
        return key
    return f"{key} ({own} vs {theirs})"


def cautions(summary: RunSummary) -> list[str]:
    """What a reader must know before trusting this run's figures."""
    run, methods = summary.run, summary.methods
    said = [*run.notes, *_gaps(summary), *_warnings(methods)]
    said += [
        f"Not compared with {label}, which differs in {', '.join(differences)}."
        for label, differences in summary.excluded.items()
    ]
    if summary.comparisons and (reference := summary.comparisons[0].reference).run is not run:
        shared = count(len(run.questions.keys() & reference.run.questions.keys()), "question")
        said.append(f"Compared with {reference.label}, graded alike, on the {shared} in both.")
    elif directs := [m.label for m in summary.comparable if m.label in summary.excluded]:
        said.append(f"To compare with it all the same, add `--against {directs[0]}`.")
    elif not summary.comparisons and "direct" not in run.methods:
        said.append("Add `direct` to --methods to see what each method fixed and broke.")
    scored = [m.scores.metrics["accuracy"].value for m in methods if m.scores.metrics]
    if summary.commonest and max(scored) <= summary.baseline.metrics["accuracy"].value:
        said.append("No method is more accurate than always giving the commonest answer.")
    if run.model.startswith("local:"):
        said.append(
            "On an embedded model, compare calls and tokens: the first method to see an image "
            "encodes it for all, and has that in its seconds."
        )
    return said


def _gaps(summary: RunSummary) -> list[str]:
    run, said, errors, waiting = summary.run, [], 0, 0
    for method in summary.methods:
        failed = method.results.failures.total()
        asked = len(run.questions) * run.repeats[method.name]
        missing = asked - failed - sum(map(len, method.results.outcomes.values()))
        errors += failed
        if "predictions" not in method.definition:
            waiting += max(0, missing)
        elif missing:
            said.append(f"{method.name} has no prediction for {count(missing, 'question')}.")
    if errors:
        said.append(
            f"{count(errors, 'error')}: left out of the scores, not counted as wrong. "
            "Run the same `vic eval` command to try again."
        )
    if waiting:
        said.append(f"The run is unfinished, with {count(waiting, 'result')} to come.")
    if said:
        said.append("Each comparison uses only the questions that both methods answered.")
    return said


def _warnings(methods: list[MethodSummary]) -> list[str]:
    said = []
    for method in methods:
        texts = Counter(text for outcome in method.results for text in outcome.warnings)
        for text, _ in texts.most_common(1):
            commonest = " ".join(text.split())[:200]
            said.append(
                f"{method.name} had warnings on {method.counts['warnings']:,} of "
                f'{count(method.counts["answered"], "question")}, most often: "{commonest}"'
            )
    return said


def legend(summary: RunSummary) -> str:
    said = [
        "Brackets hold 95% intervals. Costs are for one question (dollars for 1,000), with the "
        "method run alone."
    ]
    if any(method.counts["unparsed"] for method in summary.methods):
        said.append("An unparsed reply holds no answer that could be read, and counts as wrong.")
    if summary.commonest:
        answers = " or ".join(f'"{answer[:30]}"' for answer in summary.commonest)
        said.append(f"`{BASELINE}` always answers {answers}.")
    if any(n > 1 for n in summary.run.repeats.values()):
        said.append("A question counts once, with the share of its repeats that were right.")
    if summary.comparisons:
        corrected = correction(summary.comparisons[0])
        said.append(f"Verdicts are on accuracy, by a paired test over groups{corrected}.")
    return " ".join(said)
