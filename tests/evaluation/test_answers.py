from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vic_graph.evaluation.grading import read_answer, same_answer
from vic_graph.evaluation.questions import Expected

YES_NO = Expected("yes_no")
VEHICLES = Expected("choice", ("A unicycle", "A bicycle", "A cart", "None"))
WINGS = Expected("choice", ("Open", "Closed"))
INTEGER = Expected("integer")
MONEY = Expected("float", precision=2)
LIST = Expected("list")
TEXT = Expected("text")


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        ("Yes, and notice the second sign.", "yes"),
        ("yes.", "yes"),
        ("The answer is yes", "yes"),
        ("**NO**", "no"),
        (" No there isn't", "no"),
        ("No, it is 5.", "no"),
        ("No. 3 bars are shorter.", "no"),
        ("Based on the image, yes, there is a dog.", "yes"),
        ("No dog is visible. Looking closer, one lies under the table. Final answer: Yes", "yes"),
        ("1. Is there a table? Yes.\n2. A dog? No.\n\n**Final Answer:**\n\nNo", "no"),
        ("Yes, at first sight. But it is a toy. So, no.", "no"),
        ("No. If the bar were longer, the answer would be yes.", "no"),
        ("Is there a dog? Answer yes or no.\nNo", "no"),
        ('{"answer": "yes"}', "yes"),
        ("<think>Final answer: yes</think>No.", "no"),
        ("The lines differ.\n<answer>no</answer>", "no"),
        (r"\boxed{\text{Yes}}", "yes"),
        ("是的，有一只狗。", "yes"),
        ("Yes.\nQuestion: Is there a cat?\nAnswer: No.", "yes"),
        ("I cannot tell from this image.", None),
        ("", None),
        ("No dog is visible.", None),
        ("No one can tell.", None),
        ("Nothing stands out.", None),
        ("The answer is probably yes.", "yes"),
        ("Yes? No. It is a cat.", "no"),
        ("Step 1 answer: yes\nStep 2 answer: yes\nTherefore, no.", "no"),
        ("Yes and no.", None),
        ("Yes/No", None),
        ("The red bar is taller.", None),
        ('The sign says "no smoking."', None),
        ("Is there a table? Answer: yes\nFinal answer: cannot be determined", None),
        ("<think>The answer is yes, or", None),
    ],
)
def test_yes_or_no(reply, reading):
    assert read_answer(reply, YES_NO) == reading


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        ("Answer: D", "D"),
        ("A", "A"),
        ("b", "B"),
        ("B. A bicycle", "B"),
        ("A closer look shows that the answer is **C**.", "C"),
        ("(B) is right. Option (A) would need a second wheel.", "B"),
        ("So the best answer is:\n\nB", "B"),
        ("答案：B", "B"),
        ("Answer: A cart", "C"),
        ("A bicycle leans on the wall.", "B"),
        ("It has two wheels, so B.", "B"),
        ("Option A is incorrect. Option C fits the picture.", "C"),
        ("(A) is wrong, because of the wheels. It is (B).", "B"),
        ("The answer is not (A). I would choose (C).", "C"),
        ("A. A unicycle: too few wheels.\nB. A bicycle: this is correct.\nC. A cart: no.", "B"),
        ("The answer is A. Wait, there are two wheels.\nFinal answer: B", "B"),
        ("None", "D"),
        ("A closer look is needed.", None),
        ("I cannot tell whether it is a cart.", None),
        ("The answer is (A) or (B).", None),
        ("Answer: A, C", None),
        ("Answer: E", None),
        ("B C D", None),
        ("None of the options fits; (A) would be a misreading.", None),
        ("I can't see it well, but my best guess is (B).", "B"),
        ("None of the options fits well, but (C) is closest.", "C"),
        ("I think B is the best.", "B"),
        ("", None),
    ],
)
def test_four_options(reply, reading):
    assert read_answer(reply, VEHICLES) == reading


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        ("The wings are closed.", "B"),
        ("(a) Open", "A"),
        ("b) closed", "B"),
        ("Open.", "A"),
        (" Answer: Closed.", "B"),
        ("They are closer to being open than closed.", "A"),
        ("The wings are not open, but closed.", "B"),
        ("Open or closed? I see one side only. Therefore they are closed.", "B"),
        ("A. Open\nB. Closed\nAnswer: B", "B"),
        ("Step 1: Check if the wings are open.\nStep 2: They are folded.\nThey are closed.", "B"),
        ("A. Open\nB. Closed", None),
        ("(a) Open (b) Closed", None),
        ("They may be open or closed.", None),
        ("The wings are not open.", None),
        ("The opening is small.", None),
    ],
)
def test_two_options(reply, reading):
    assert read_answer(reply, WINGS) == reading


@pytest.mark.parametrize(
    ("options", "reply", "reading"),
    [
        (("Visible", "Not visible"), "The tail is not visible.", "B"),
        (("Correct", "Incorrect"), "The statement is incorrect.", "B"),
        (("Correct", "Incorrect"), "Yes.", "A"),
        (("Shirt", "T-shirt"), "He wears a T-shirt.", "B"),
        (("One", "More than one"), "There is more than one.", "B"),
        (("One arm", "Both arms"), "She lifts both arms.", "B"),
        (('"Happy Easter"', '"Happy Easter!"'), "Happy Easter!", "B"),
        (("12", "1"), "The hand points at 1.", "B"),
        (("5", "6"), "Six.", "B"),
        (("Yes", "No"), "No, there is none.", "B"),
        (("Yes", "No"), "There is no way to know.", None),
        (("April", "May"), "The wettest month is May.", "B"),
        (("40°", "50°"), "If ∠A = 40°, then ∠B = 50°.", "B"),
        (("40°", "50°"), "∠B = 49°.", None),
        (("rise", "fall"), "If owls rise, mice will fall.", "B"),
        (("3", "Cannot be determined"), "It cannot be determined.", "B"),
    ],
)
def test_options_that_look_alike(options, reply, reading):
    assert read_answer(reply, Expected("choice", options)) == reading


@pytest.mark.parametrize(
    ("expected", "reply", "reading"),
    [
        (INTEGER, "There are 3 rows of 400, so 1,200 in all.", "1200"),
        (INTEGER, "0", "0"),
        (INTEGER, "Three.", "3"),
        (INTEGER, "twenty-one", "21"),
        (INTEGER, "The change is −4 degrees.", "-4"),
        (INTEGER, "10 - 2 - 3 = 5 objects", "5"),
        (INTEGER, "Answer: 7-2=5", "5"),
        (INTEGER, "The area is 12 cm².", "12"),
        (INTEGER, "There are two algorithms with accuracies higher than 90.", "2"),
        (INTEGER, "There are no cubes left.", "0"),
        (INTEGER, "1. Count the 8 cubes.\n2. Take 3 away, which leaves 5.", "5"),
        (INTEGER, "4\nThe other 6 are round.", "4"),
        (INTEGER, "It peaks in **2019**, at 25.8%. In 2020 it is 15.4%.", "2019"),
        (INTEGER, "The answer is 2.5", "2.5"),
        (INTEGER, "The answer is 3 or 4.", None),
        (INTEGER, "It is between 3 and 5.", None),
        (INTEGER, "I cannot tell how many of the 7 bars are red.", None),
        (INTEGER, "It would be x^2.", None),
        (INTEGER, "2 objects are left after subtracting 3 cubes.", "2"),
        (INTEGER, "1.2 × 10^3", "1200"),
        (INTEGER, "No one is there.", None),
        (INTEGER, "There is no image.", None),
        (INTEGER, "Please provide an integer, e.g., 1, 2, 3.", None),
        (INTEGER, "3,5", None),
        (MONEY, "about $1.45", "1.45"),
        (MONEY, "1.449", "1.45"),
        (MONEY, r"So $x = \boxed{\frac{3}{4}}$.", "0.75"),
        (MONEY, "2½", "2.50"),
        (MONEY, "-0.001", "0.00"),
        (LIST, "Between 2007 and 2008: [2007, 2008]", "[2007, 2008]"),
        (LIST, "Answer: 1.0,2", "[1, 2]"),
        (LIST, "['Red', 'blue']", "[red, blue]"),
        (LIST, "It rose for years.", None),
    ],
)
def test_numbers_and_lists(expected, reply, reading):
    assert read_answer(reply, expected) == reading


@pytest.mark.parametrize(
    ("reply", "gold", "same"),
    [
        ("**The Eiffel Tower.**", "eiffel tower", True),
        ("It is tall and iron.\nFinal answer: Eiffel tower!", "Eiffel Tower", True),
        ("two dogs", "2 dogs", True),
        ("北京。", "北京", True),
        ("not red", "red", False),
        ("C", "C++", False),
        ("-5 °C", "5 °C", False),
        ("1.5 m", "15 m", False),
        ("<", ">", False),
    ],
)
def test_free_text_is_compared_without_case_and_punctuation(reply, gold, same):
    assert same_answer(read_answer(reply, TEXT), gold, TEXT) is same


FRAMES = st.sampled_from(
    ["{}", " {}.", "**{}**", "Answer: {}", "The answer is {}.", "Step 1: 2 A's.\nFinal answer: {}"]
)
PIECES = st.sampled_from(
    [
        *("answer", "Final answer:", " is ", "yes", "No", "(A)", "B.", "option ", "cart", " or "),
        *("1", "0", "/", ",", ".", "e9", "-", "²", "٣", "\n", " ", "**", "[", "]", "İ", "ſix"),
        *("\\boxed{", "}", "so ", "cannot tell", "two", "\nQuestion:", "?", "…", "|"),
        *(". Wait, ", "actually ", '{"answer": ', " million", " hundred", " cm", "\\frac", "but "),
    ]
)


@given(FRAMES, st.integers(-(10**25), 10**25), st.sampled_from(["{}", "{:,}", "{}.0"]))
def test_any_stated_integer_is_read(frame, number, spelling):
    assert read_answer(frame.format(spelling.format(number)), INTEGER) == str(number)


@given(FRAMES, st.decimals(Decimal(-1000), Decimal(1000), places=2))
def test_any_stated_decimal_is_read(frame, number):
    assert Decimal(read_answer(frame.format(number), MONEY)) == number


@given(FRAMES, st.sampled_from("ABCD"), st.sampled_from(["{}", "({})", "option {}"]))
def test_any_stated_letter_is_read(frame, letter, spelling):
    assert read_answer(frame.format(spelling.format(letter)), VEHICLES) == letter


@given(st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join))
def test_any_reply_gives_a_reading_of_the_right_kind_or_none(reply):
    assert read_answer(reply, YES_NO) in ("yes", "no", None)
    assert read_answer(reply, WINGS) in ("A", "B", None)
    for expected in (INTEGER, MONEY):
        assert Decimal(read_answer(reply, expected) or 0).is_finite()
    assert (read_answer(reply, LIST) or "[").startswith("[")
    assert Decimal(read_answer(reply, Expected("amount"), "How many?") or 0).is_finite()
    assert len(read_answer(reply, Expected("date")) or "2018-03-30") == 10
    if reading := read_answer(reply, TEXT):
        assert same_answer(reading, reading, TEXT)


def test_a_reply_caught_in_a_loop_is_read_at_its_ends():
    assert read_answer("It is 1 or " * 100_000 + "\nFinal answer: 7", INTEGER) == "7"
    assert read_answer("Yes. " + "A dog. " * 100_000, YES_NO) == "yes"
