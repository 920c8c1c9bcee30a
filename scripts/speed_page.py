"""The figures of docs/speed.md, from the summary of a run of `lexmend-bench speed`."""

import json
from pathlib import Path

from lexmend_eval.speed.metrics import format_number
from lexmend_eval.speed.summary import build_tables

SUMMARY = Path(__file__).parents[1] / "docs/results/speed.json"
LEFT_TO_THE_SUMMARY = {"Interfaces"}
DISTURBING_CORES = 0.25


def render_speed_tables():
    summary = json.loads(SUMMARY.read_text())
    notes = {"Targets": describe_other_load(summary["runs"]), "Sizing": format_sizing_rule(summary["cells"])}
    text = ""
    for table in build_tables(summary):
        if table.title not in LEFT_TO_THE_SUMMARY:
            rule = ["---" if index < table.label_count else "--:" for index in range(len(table.header))]
            text += f"\n## {table.title}\n\n" + (f"{note}\n\n" if (note := notes.get(table.title)) else "")
            text += "".join(f"| {' | '.join(row)} |\n" for row in (table.header, rule, *table.rows))
    return text


def describe_other_load(runs):
    parts = [f"`{run['part']}`" for run in runs if run.get("cores used by others", 0) > DISTURBING_CORES]
    return parts and (
        f"[Other load](#settings) was recorded during {', '.join(parts)}. "
        "Times taken beside it are too long, most of all where a side uses every core."
    )


def format_sizing_rule(cells):
    rates = {
        (cell["replicas"], cell["noisy_prompts"]): cell["requests_a_second"]
        for cell in cells
        if cell["table"] == "Sizing"
    }
    clean, noisy = 1000 / rates["1", "0%"], 1000 / rates["1", "100%"]
    return (
        "If a share s of the prompts is noisy, one core serves about\n\n"
        f"    1000 / ({format_number(clean)} + {format_number(noisy - clean)} × s)  requests a second\n\n"
        f"of about 50 new words each, in either mode. For 20% that gives "
        f"{format_number(1000 / (0.8 * clean + 0.2 * noisy))}, and {format_number(rates['1', '20%'])} "
        f"were measured. "
        "The cost grows with the words that no cache has seen, so a chat's history adds little. "
        "Plan for half of that rate to keep queues short.\n\n"
        "Workers and replicas share nothing, so their rates add up while each has a core of its own. "
        f"Two replicas gave {rates['2', '20%'] / rates['1', '20%']:.2f} times the rate of one, on a machine "
        "whose cores also ran the clients and the upstream. Each replica below is held to one core."
    )
