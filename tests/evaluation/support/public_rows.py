"""One made-up row of each public data set."""

# The row in the hub's columns, then the item's corruptible text and its answer.
ROWS = {
    "boolq": (
        {"question": "is ice cold", "answer": True, "passage": "Ice is cold."},
        "Ice is cold.\nis ice cold",
        "yes",
    ),
    "piqa": (
        {"goal": "Dry a {cup}", "sol1": "Wet it", "sol2": "Wipe it", "label": 1},
        "Dry a {cup}\nWet it\nWipe it",
        "B",
    ),
    "hellaswag": (
        {"ind": 4, "ctx": "A man sits. he", "ctx_a": "A man sits.", "ctx_b": "he", "label": "2"}
        | {"activity_label": "Reading"}
        | {"endings": ["flies.", "melts.", "reads.", "rains."]},
        "A man sits. He",
        "C",
    ),
    "gsm8k": (
        {"question": "Twice 600?", "answer": "2*600=<<2*600=1200>>1200\n#### 1,200"},
        "Twice 600?",
        "1200",
    ),
    "math_algebra": (
        {
            "problem": "Halve $1$.",
            "level": "Level 1",
            "type": "Algebra",
            "solution": r"It is $\boxed{\frac{1}{2}}$.",
        },
        "Halve $1$.",
        r"\frac{1}{2}",
    ),
    "cmath": ({"grade": 1, "question": "一的五分之一？", "golden": "1/5"}, "一的五分之一？", "1/5"),
}

GSM_IC_ROW = {
    "original_question": "Al has 2. How many?",
    "new_question": "Al has 2. Bo's aunt has 9. How many?",
    "answer": "2",
    "role": "Bo's aunt",
    "number": "9",
    "sentence_template": "{role} has {number}.",
}
