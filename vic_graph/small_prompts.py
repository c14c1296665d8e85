"""What a model of under a billion parameters gets in place of the default prompts.

Tuned on SmolVLM-500M; see docs/results.md. Larger models get none of this.
"""

PROMPTS = {
    "plan_prompt": "Do not answer the question. List what to look at in the image.",
    "route_prompt": "Sort the question. Reply with one word: vic, cot or direct.",
    "extract_prompt": "Answer each question about the image.",
    "extract_step_prompt": "",
    "reflect_prompt": "Check the image again.",
    "answer_prompt": "",
    "cot_prompt": "Describe what you see step by step, then give the answer.",
    "reconcile_prompt": "Check the image again.",
}

# Such a model follows worked examples where it would ignore instructions.
EXAMPLES = {
    "plan": [
        (
            "Is there a lamp in the image?",
            "1. What objects are in the image?\n2. Is a lamp visible?",
        ),
    ],
    "route": [
        ("How many boats are in the harbour?", "vic"),
        ("Which year has the highest sales in the table?", "cot"),
        ("Is there a lamp in the image?", "vic"),
        ("Describe this picture.", "direct"),
        ("Find x.", "cot"),
        ("Is the upper line longer than the lower line?", "vic"),
    ],
}

# Left alone, it often repeats itself without end.
MAX_TOKENS = {
    "plan": 64,
    "route": 4,
    "extract": 96,
    "extract_step": 48,
    "extract_parallel": 48,
    "reflect_answer": 160,
    "direct": 160,
    "cot": 160,
    "reconcile": 160,
}
