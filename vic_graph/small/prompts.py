"""What a model of under a billion parameters gets in place of the default prompts.

Tuned on SmolVLM-500M; see docs/results.md. Larger models get none of this.
"""

from vic_graph.prompts.style import Style

PROMPTS = {
    "plan_prompt": "Write two questions to check first.",
    "route_prompt": "Do not answer. Name the method: vic, cot or direct.",
    "extract_prompt": "Answer each question about the image.",
    "extract_step_prompt": "",
    # Told that its findings may be wrong, it drifts towards "no".
    "reflect_prompt": "Use the image too.",
    "answer_prompt": "",
    "cot_prompt": "Think step by step, then give the final answer.",
    "reconcile_prompt": "Use the image too.",
    "closer_prompt": "",
}
NAME_PREMISE = "Ask whether the thing is there."
NAME_THINGS = "List the things that it names."

# Such a model follows worked examples where it would ignore instructions. Several ask whether a
# thing is there: with fewer, it plans "Where is the lamp?", and then sees one.
EXAMPLES = {
    "plan": [
        (
            "Is the red tower taller than the blue tower? Answer yes or no.",
            "1. How tall is the red tower?\n2. How tall is the blue tower?",
        ),
        (
            "Is there a lamp in the image? Answer yes or no.",
            "1. What objects are in the image?\n2. Can you see a lamp?",
        ),
        (
            "Is the gate open or closed? A. Open B. Closed Answer with the option's letter.",
            "1. What does the gate look like?\n2. What state is the gate in?",
        ),
        (
            "According to the chart, did sales peak in May? Reply in one word.",
            "1. What does the chart show?\n2. In which month are sales highest?",
        ),
        (
            "Is there an oar in the picture?",
            "1. What objects are in the image?\n2. Can you see an oar?",
        ),
        (
            "How many boats are in the harbour? A. 3 B. 4",
            "1. What is in the harbour?\n2. How many boats can you count?",
        ),
        (
            "Is the cyclist riding towards the camera? A. Yes B. No "
            "Answer with the option's letter.",
            "1. What is the cyclist doing?\n2. Which way is the cyclist facing?",
        ),
        (
            "Is there a fire truck in the image? Answer yes or no.",
            "1. What objects are in the image?\n2. Can you see a fire truck?",
        ),
        (
            "Is there a guitar in the image? Answer yes or no.",
            "1. What objects are in the image?\n2. Can you see a guitar?",
        ),
    ],
    # It cannot say that a question assumes nothing, so it always names a thing.
    "name_premises": [
        ("What is the kettle made of?", "Is there a kettle?"),
        ("Why does the green Submit button look faded?", "Is there a green Submit button?"),
        ("Is the gate open or closed?", "Is there a gate?"),
        ("Tell me about the old fire truck.", "Is there an old fire truck?"),
        ("What is printed on the tent?", "Is there a tent?"),
        ("Which way is the owl in this photo facing?", "Is there an owl?"),
        ("Who left the gloves on the floor?", "Are there gloves?"),
        (
            "Conversation so far: User: Can you see a guitar? Assistant: Yes. "
            "Question: How worn is it?",
            "Is there a guitar?",
        ),
        ("Does the cyclist wear a helmet?", "Is there a cyclist?"),
        ("What is the height of the lamp?", "Is there a lamp?"),
        ("What is lying under the ladder?", "Is there a ladder?"),
    ],
    "list_claims": [
        ("A copper kettle stands on the stove, next to two mugs.", "a kettle, a stove, a mug"),
        ("The mood of the scene is calm and friendly.", "nothing"),
        ("On the left, a woman in a green coat is holding a ladder.", "a woman, a coat, a ladder"),
        ("The picture shows an owl on a fence in bright sunlight.", "an owl, a fence"),
        ("The background is blurred, which draws the eye to the middle.", "nothing"),
        ("Several tents and a canoe can be seen near a lake.", "a tent, a canoe, a lake"),
    ],
    "route": [
        (
            "How many boats are in the harbour? A. 3 B. 4 Answer with the option's letter.",
            "Method: vic",
        ),
        ("Does the table show a rise in May? Answer yes or no.", "Method: cot"),
        ("Is there a lamp in the image? Answer yes or no.", "Method: vic"),
        ("Describe this picture.", "Method: direct"),
        ("Is angle x larger than 40 degrees? Please answer yes or no.", "Method: cot"),
        ("What does the sign say?", "Method: direct"),
        ("Find x.", "Method: cot"),
        ("Is the upper line longer than the lower line? Answer yes or no.", "Method: vic"),
    ],
}

# Left alone, it often repeats itself without end.
MAX_TOKENS = {
    "plan": 48,
    "route": 6,
    "name_premises": 16,
    "check_premises": 4,
    "list_claims": 32,
    "extract": 48,
    "extract_closer": 48,
    "extract_step": 40,
    "extract_parallel": 40,
}
MAX_ANSWER_TOKENS = 160

STYLE = Style(
    prompts=PROMPTS,
    examples=EXAMPLES,
    max_tokens=MAX_TOKENS,
    max_answer_tokens=MAX_ANSWER_TOKENS,
    captions=False,
    text_budget=500,
    text_heading="Text in the image:",
    cut_text_heading="Text in the image:",
    second_look="",
    view_alone=True,
)
