"""Replies that cite, weigh or take back another answer. Model-written and model-labelled."""

import pytest

from vic_graph.evaluation.grading import read_answer
from vic_graph.evaluation.questions import Expected

COLOURS = Expected("choice", ("red", "blue", "green", "yellow"))
REPLIES = {
    (Expected("yes_no"), "", "no"): [
        "In the classic illusion the answer is yes. This figure was edited, though, so no.",
        "Normally the answer is yes. Here it is no.",
        "Initially I thought yes, but no.",
        "**No.**\n\n1. A table? Yes.\n2. A dog on it? No.\n3. Is there a cat? Yes.",
        "No.\n\nIs the left one red? Yes. Is it bigger? Not at all. Is it round? Yes.",
        "My answer is a firm no.",
        "That's a no.",
        "The answer would have to be no.",
        "No, it's not. The answer is yes for the other image.",
        "No. (The answer is yes if you count the reflection.)",
        "No, despite the illusion making you think the answer is yes.",
        'The correct answer is not "yes" but "no".',
        "I'd lean towards no.",
        "In real life the answer is yes, but in the chart, no.",
        "Yes in real life, but in this chart, no.",
        "The answer is yes. But that is a toy. So, no.",
        "Yes. Let me double-check. No, it is a cat.",
        "I was going to say yes, but no.",
        "You said the answer is yes, but it is no.",
        'The caption claims "the answer is yes", but no, it isn\'t.',
        'No. The text in the image says "Answer: Yes".',
        "Nah.",
        "Negative.",
    ],
    (Expected("yes_no"), "", None): [
        "It depends: yes for the left, no for the right.",
        "Yes for the top one; no for the bottom one.",
    ],
    (Expected("yes_no"), "", "yes"): ["Affirmative.", "Correct, there is a dog."],
    (COLOURS, "", "C"): [
        "**C. green**\n\nA. red is the truck's colour, and B. blue is the sky.",
        "Answer: <C>",
        "The car isn't red or blue; it's green.",
        "It looks blue at first but is actually green.",
        "While A seems plausible, C is the better choice.",
        "The answer is A. I take that back, it's C.",
    ],
    (COLOURS, "", None): [
        "A, B and C are all plausible.",
        "The answer is A. The answer could also be C.",
        "Probably A, possibly B.",
        "A is possible, but so is B.",
    ],
    (COLOURS, "", "B"): [
        "A is wrong. B is right.",
        "The answer is B; a less careful answer is C.",
        "The answer is B. The second best answer is C.",
        "The answer is B. Another possible answer is C, but it is less likely.",
        "Answer: \\\\(B\\\\)",
        "\\boxed{\\text{\\textbf{B}}}",
        "Answer -> B",
    ],
    (Expected("integer"), "How many apples are there?", "7"): [
        "The answer is 8. Oops, one is a pear. 7.",
        '{"apples": 7, "pears": 2}',
    ],
    (Expected("integer"), "", "7"): ["The perimeter is 7 cm, as each of the 7 sides is 1 cm."],
    (Expected("integer"), "What is the value of the bar?", "45"): [
        "2019: 45",
        "The bar for 2019-2020 shows 45.",
        "The bar labelled 2019 has a value of 45.",
        "The value is 45 for the 18-24 age group.",
        "The bar reaches 45 on March 3.",
        "It reads 45 at 10 am.",
        "The top 10 bar reaches 45.",
    ],
    (Expected("integer"), "", None): [
        "Left: 3. Right: 4.",
        "\\boxed{\\frac{\\sqrt{3}}{2}}",
        "\\boxed{\\frac{3}{x+1}}",
        "\\boxed{(3, 4)}",
        "\\boxed{2 + \\sqrt{3}}",
    ],
    (Expected("integer"), "How many chairs are in the room?", "12"): [
        "The answer is 12. If the stools count, the answer is 14.",
        "The answer is 12. Counting stools, the answer would be 14.",
        '{"tables": 3, "chairs": 12}',
        '{"num_chairs": 12, "num_tables": 3}',
    ],
    (Expected("integer"), "", "45"): [
        "Revenue was 45 in fiscal 2019.",
        "The line peaks at 45 around 2019.",
        "45% of respondents aged 18 to 24 agreed.",
        "The temperature is 45°F at 6 pm.",
        "The speed limit is 45 mph on Route 66.",
        "Item 3 costs 45.",
        "It went up 45 points, from 10 to 55.",
        "It increased from 10 to 55, a change of 45.",
    ],
    (Expected("float", precision=2), "", "2.50"): [
        "2 and 1/2",
        "2-1/2",
        "The answer is 5/2, or 2.5.",
        "\\boxed{2{.}5}",
    ],
    (Expected("float", precision=2), "", "-2.50"): ["\\boxed{\\frac{5}{-2}}"],
    (Expected("float", precision=2), "", "0.75"): [
        "\\boxed{0.75 \\text{ or } \\frac{3}{4}}",
        '{"probability": 0.75}',
    ],
    (Expected("amount"), "What is the total?", "39"): [
        "The total is 39,00 €, including 2,21 € tax."
    ],
    (Expected("date"), "", "2018-12-25"): ["**25/12/2018** (printed on 26/12/2018)"],
    (Expected("name"), "What is the name of the company?", "Acme Tools Ltd."): [
        "The company is Acme Tools Ltd.",
        "It is Acme Tools Ltd.",
    ],
    (Expected("name"), "What is the name of the company?", "Acme Tools Ltd"): [
        'The name of the company is "Acme Tools Ltd".',
        "Company: Acme Tools Ltd",
        "**Acme Tools Ltd**\n\nIt is printed at the top.",
        '"Acme Tools Ltd"',
    ],
    (Expected("list"), "", "[2014, 2016]"): [
        "Answer: [2014, 2016]. See [1].",
        "The answer is [2014, 2016], not [2013, 2014].",
        "[2014, 2016] (from the values [3, 9])",
    ],
}


@pytest.mark.parametrize(
    ("expected", "question", "reading", "reply"),
    [(*case, reply) for case, replies in REPLIES.items() for reply in replies],
)
def test_only_the_replys_own_answer_is_read(expected, question, reading, reply):
    assert read_answer(reply, expected, question) == reading
