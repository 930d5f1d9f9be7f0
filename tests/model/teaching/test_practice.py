from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sapwood
from sapwood.model.teaching.practice import exercises
from sapwood.model.teaching.practice.exercises import Task, blanks_of
from sapwood.model.teaching.practice.lessons import lesson_exercise, lessons
from sapwood.model.teaching.practice.marking import mark
from sapwood.model.teaching.practice.problems import new_problem
from sapwood.resources import example_path


def blank(example, task, step, line=-1):
    blanks = blanks_of(sapwood.load(example_path(example)).importance().attribution, task)
    return [each for each in blanks if each.step.key == step][line]


@pytest.mark.parametrize(
    "text",
    [
        "7/32",
        "0.21875",
        "0,219",
        ".22",
        "21.9%",
        "14/64",
        "1-(7/8)^2-(1/8)²",
        "2 × 87,5% × 0,125",
        "1-0.88^2-0.13^2",
    ],
)
def test_an_answer_counts_in_any_sensible_form(text):
    assert mark(blank("two-levels", Task(node=1), "impurity"), text, {}).right


@pytest.mark.parametrize(
    "text", ["0.2", "0.218", "0", "0.23", "2/9", "1-0.9^2-0.1^2", "1-0.86^2-0.14^2", "0.22+0.001"]
)
def test_a_rough_or_wrong_answer_does_not(text):
    assert not mark(blank("two-levels", Task(node=1), "impurity"), text, {}).right


def test_rounding_is_carried_over_from_earlier_steps():
    decrease = blank("two-levels", Task(node=1), "decrease")
    assert mark(decrease, "0.032", {0.21875: 0.22, 0.1875: 0.188}).right
    assert not mark(decrease, "0.034", {0.21875: 0.22, 0.1875: 0.188}).right


@pytest.mark.parametrize(
    ("example", "task", "step", "text", "slip"),
    [
        ("weak-split", Task(node=0), "weighted", "0.4375", exercises.UNWEIGHTED),
        ("root-against-deep", Task(node=2), "contribution", "0.3", exercises.NO_ARRIVAL),
        ("weak-split", Task(node=0), "impurity", "0.52", exercises.NO_ONE_MINUS),
        ("weak-split", Task(node=0), "impurity", "0.6^2+0.4^2", exercises.NO_ONE_MINUS),
        ("three-way", Task(node=0), "impurity", "-0.940", exercises.NO_MINUS),
        ("three-way", Task(node=0), "impurity", "0.652", exercises.NATURAL_LOG),
        ("variance", Task(node=0), "impurity", "20/3", exercises.SAMPLE_VARIANCE),
        ("variance", Task(node=0), "children", "2", exercises.SAMPLE_VARIANCE),
        ("two-levels", Task(feature="F1"), "share", "0.281", exercises.RAW_FOR_SHARE),
    ],
)
def test_common_slips_are_named(example, task, step, text, slip):
    assert mark(blank(example, task, step), text, {})[:2] == (False, slip)


@pytest.mark.parametrize("name", lessons())
def test_every_task_of_the_course_can_be_answered(name):
    exercise = lesson_exercise(name)
    attribution = sapwood.Model(exercise.ensemble).importance().attribution
    for task in exercise.tasks:
        assert (
            task.options[task.answer]
            if task.question
            else any(not each.is_given for each in blanks_of(attribution, task))
        )


@given(st.integers(1, 5), st.integers(0, 10**6))
def test_problems_are_reproducible_and_their_own_results_are_marked_right(level, seed):
    problem = new_problem(level, seed)
    result = sapwood.Model(problem.ensemble).importance()
    assert sapwood.Model(new_problem(level, seed).ensemble).importance().raw == result.raw
    for each in (each for task in problem.tasks for each in blanks_of(result.attribution, task)):
        assert mark(each, f"{each.line.result:.6f}", {}).right
        assert mark(each, each.line.numbers.written(0).text, {}).right


@pytest.mark.parametrize(
    "text",
    ["-(9/14)log2(9/14) - (5/14)log2(5/14)", "-0.64*log2(0.64)-0.36*log2(0.36)", "0.64×0.637+0.36×1.485"],
)
def test_entropy_can_be_typed_as_the_book_writes_it(text):
    assert mark(blank("three-way", Task(node=0), "impurity"), text, {}).right


@pytest.mark.parametrize(
    ("example", "task", "step", "line", "title"),
    [
        ("weak-split", Task(node=0), "children", 0, "Gini impurity of the “yes” branch"),
        ("variance", Task(node=0), "impurity", 0, "Mean of this node"),
        ("variance", Task(node=0), "impurity", 1, "Variance of this node"),
        ("two-trees", Task(feature="F2"), "raw", 0, "Sum for F2 over all trees"),
    ],
)
def test_a_blank_says_what_it_asks_for(example, task, step, line, title):
    assert blank(example, task, step, line).title == title


def test_a_generated_gini_problem_agrees_with_exact_fractions():
    ensemble = new_problem(3, 0).ensemble
    counts = [[Fraction(int(count)) for count in node] for node in ensemble.trees[0].counts]
    mixing = [2 * a * b / (a + b) for a, b in counts]
    want = [
        (mixing[0] - mixing[1] - mixing[4]) / sum(counts[0]),
        (mixing[1] - mixing[2] - mixing[3]) / sum(counts[0]),
    ]
    assert list(sapwood.Model(ensemble).importance().raw.values()) == pytest.approx(want)
