import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood import SapwoodError
from sapwood.model.common.numerals import amount, brief, figure, percent, rough, typed
from sapwood.model.common.parsing import parse_counts, parse_number, parse_numbers
from sapwood.model.tree.notation import parse_value, value_text

numbers = st.floats(-1e18, 1e18).filter(lambda value: abs(value) > 1e-20) | st.integers(0, 10**9).map(float)


@pytest.mark.parametrize("text", ["0.25", "0,25", "0,250", " 1/4 ", "25%", "25 %", "2.5e-1", "+.25"])
def test_numbers_are_read_as_people_type_them(text):
    assert parse_number(text) == 0.25


@pytest.mark.parametrize(
    ("text", "value"),
    [("250,000", 250_000), ("250 000", 250_000), ("1.2M", 1_200_000), ("−3", -3), ("1,234.5", 1234.5)],
)
def test_large_and_negative_numbers_are_read(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["29, 49", "29 49", "1,2,3", "", "1_000", "1e999", "1e999/1e999", "1/0"])
def test_what_is_not_one_number_is_refused(text):
    with pytest.raises(SapwoodError):
        parse_number(text)


@pytest.mark.parametrize("text", ["2, 4.5, 6", "2;4,5;6", "2 4,5 6", "[2,4.5,6]", "{2, 9 / 2, 6}"])
def test_lists_are_read_as_people_type_them(text):
    assert parse_numbers(text) == (2, 4.5, 6)


@pytest.mark.parametrize("text", ["100,200", "100,200,300", "2,4", "x", "1/0", "nan", "inf"])
def test_ambiguous_and_impossible_lists_are_refused(text):
    with pytest.raises(SapwoodError):
        parse_numbers(text)


def test_two_counts_are_never_one_decimal():
    assert parse_counts("29, 49") == parse_counts("29 | 49") == (29, 49)
    assert parse_counts("1,234") == (1234,)
    assert parse_counts("29,49") == parse_counts("[29,49]") == (29, 49)
    assert parse_counts("[9+, 5−]") == parse_counts("9+,5-") == (9, 5)
    assert parse_counts("[300,100]") == (300, 100)


@given(numbers, st.sampled_from([amount, brief, figure, rough, typed, value_text]))
def test_a_displayed_number_can_be_typed_back(value, show):
    assert parse_number(show(value)) == pytest.approx(value, rel=0.006, abs=0.0051 if show is amount else 0)


@given(st.floats(0.001, 1))
def test_a_displayed_share_can_be_typed_back(share):
    assert parse_number(percent(share)) == pytest.approx(share, abs=0.00051)


@given(st.lists(st.integers(-(10**8), 10**8), min_size=2), st.sampled_from([", ", " | "]))
def test_a_displayed_list_can_be_typed_back(values, between):
    assert list(parse_numbers(between.join(map(amount, values)))) == values


@given(st.integers(-30_000, 60_000), st.integers(0, 86_399))
def test_displayed_dates_and_times_can_be_typed_back(day, second):
    moment = day + second / 86_400
    assert parse_value(value_text(moment, "date"), "date") == pytest.approx(moment, abs=1e-9)
    assert parse_value(value_text(second, "time"), "time") == second
