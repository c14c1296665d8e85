from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from tests.evaluation.made_runs import question
from vic_graph.evaluation.analysis.confidence import auroc
from vic_graph.evaluation.analysis.scores import is_score
from vic_graph.evaluation.analysis.statistics import metric_estimates, paired_difference, share
from vic_graph.evaluation.datasets import BENCHMARKS
from vic_graph.evaluation.questions import Graded

GROUPS_OF_CHANGES = st.lists(
    st.lists(st.sampled_from([1, 1, 0, -1, 1 / 3, -2 / 3]), min_size=1, max_size=6),
    min_size=1,
    max_size=30,
)


def grouped(groups):
    return [(name, value) for name, group in enumerate(groups) for value in group]


def alone(fixed, broke, same):
    return list(enumerate([1] * fixed + [-1] * broke + [0] * same))


def exact(right, n):
    return pytest.approx(tuple(binomtest(right, n).proportion_ci()), abs=1e-3)


def estimates(benchmark, verdicts, **fields):
    graded = [
        Graded(question(id, group=group, **fields), "yes" if right else "no", right)
        for id, (group, right) in enumerate(grouped(verdicts))
    ]
    return metric_estimates(BENCHMARKS[benchmark].metrics, graded, is_score=is_score)


@pytest.mark.parametrize("right", [0, 1, 60, 200])
def test_independent_questions_get_the_exact_binomial_interval(right):
    estimate = share(enumerate([True] * right + [False] * (200 - right)))
    assert estimate.value == right / 200
    assert estimate.interval == exact(right, 200)


def test_copies_of_a_question_add_next_to_no_certainty():
    copies = share(grouped([[True] * 10] * 60 + [[False] * 10] * 40))
    assert copies.interval == pytest.approx(tuple(binomtest(60, 100).proportion_ci()), abs=0.005)


@pytest.mark.parametrize("right", [True, False])
def test_answers_that_are_all_alike_count_once_for_each_group(right):
    assert share(grouped([[right] * 6] * 5)).interval == exact(5 * right, 5)


@given(GROUPS_OF_CHANGES)
def test_a_share_lies_in_its_interval(groups):
    estimate = share((group, change > 0) for group, change in grouped(groups))
    low, high = estimate.interval
    assert 0 <= low <= estimate.value <= high <= 1
    assert low < high


@pytest.mark.parametrize(("fixed", "broke"), [(9, 2), (5, 0), (6, 0), (3, 14), (20, 20)])
def test_independent_questions_get_mcnemars_exact_test(fixed, broke):
    found = paired_difference(alone(fixed, broke, 50))
    assert (found.fixed, found.broke, found.n) == (fixed, broke, fixed + broke + 50)
    assert found.p == pytest.approx(binomtest(fixed, fixed + broke).pvalue)


def test_a_large_sample_gets_the_textbook_interval():
    margin = 1.96 * ((0.3 - 0.1**2) / 10_000) ** 0.5
    found = paired_difference(alone(2000, 1000, 7000))
    assert found.interval == pytest.approx((0.1 - margin, 0.1 + margin), abs=3e-4)


def test_many_fixes_on_few_images_prove_nothing():
    assert paired_difference(alone(40, 0, 160)).verdict == "better"
    found = paired_difference(grouped([[1] * 10] * 4 + [[0] * 10] * 16))
    assert (found.verdict, found.p) == ("no clear difference", pytest.approx(0.125))


def test_no_change_does_not_prove_equality():
    high = 1 - 0.025 ** (1 / 10)
    assert paired_difference(grouped([[0, 0]] * 10)).interval == pytest.approx((-high, high))


def test_several_comparisons_need_more_evidence():
    one, two = (paired_difference(alone(6, 0, 30), comparisons=k) for k in (1, 2))
    assert (one.verdict, two.verdict) == ("better", "no clear difference")
    assert two.p == pytest.approx(2 * one.p)


@pytest.mark.parametrize("sizes", [(4, 4, 4, 4, 4, 3), (1, 1, 1, 2, 2, 3, 9), (2,) * 8])
def test_few_groups_keep_false_alarms_under_five_percent(sizes):
    """Every way that the groups could fall by chance."""
    alarms = [
        paired_difference(grouped([s] * n for s, n in zip(signs, sizes, strict=True))).p < 0.05
        for signs in product([1, -1], repeat=len(sizes))
    ]
    assert sum(alarms) / len(alarms) <= 0.05


@given(GROUPS_OF_CHANGES, st.integers(1, 7))
def test_verdict_interval_and_p_always_agree(groups, comparisons):
    found = paired_difference(grouped(groups), comparisons=comparisons)
    low, high = found.interval
    assert -1 <= low <= found.value <= high <= 1
    assert (found.p < 0.05) == (found.verdict != "no clear difference") == (not low <= 0 <= high)
    mirrored = paired_difference([(g, -c) for g, c in grouped(groups)], comparisons=comparisons)
    assert mirrored.interval == pytest.approx((-high, -low))


def test_pair_accuracy_counts_pairs():
    pairs = [[True, True]] * 40 + [[True, False]] * 160
    assert estimates("mmvp", pairs)["pair_accuracy"].interval == exact(40, 200)
    assert estimates("mmvp", pairs[40:50])["pair_accuracy"].interval == exact(0, 10)


def test_a_metric_that_cannot_vary_gets_no_interval():
    found = estimates("pope", [[True], [False], [False], [True]])
    assert (found["precision"].value, found["precision"].interval) == (1, None)
    assert found["recall"].interval is not None


def test_mme_scores_get_intervals_in_points():
    found = estimates("mme", [[True, True], [False, False]] * 50, categories=("color",))
    margin = 1.984 * 100 / 99**0.5
    assert found["perception"].interval == pytest.approx((100 - margin, 100 + margin), abs=0.01)


def test_a_large_run_gets_the_same_intervals_every_time():
    pairs = [[n % 3 > 0, n % 7 > 1] for n in range(450)]
    assert estimates("mmvp", pairs) == estimates("mmvp", pairs)


def test_one_small_change_between_repeats_does_not_prove_equality():
    nearly, none = (paired_difference(enumerate([first] + [0] * 9)) for first in (0.1, 0))
    assert nearly.interval == pytest.approx(none.interval, abs=0.03)


def test_repeats_of_a_few_questions_prove_no_more_than_the_questions():
    found = paired_difference(enumerate([0.9] * 5 + [0] * 20))
    assert (found.fixed, found.verdict) == (5, "no clear difference")


@given(st.lists(st.tuples(st.sampled_from([0.1, 0.5, 0.7, 1.0]), st.booleans()), max_size=20))
def test_auroc_is_scikit_learns(answers):
    confidences, right = [c for c, _ in answers], [r for _, r in answers]
    expected = pytest.approx(roc_auc_score(right, confidences)) if len(set(right)) == 2 else None
    assert auroc(answers) == expected
