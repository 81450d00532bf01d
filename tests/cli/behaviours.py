"""An assignment with one dataset for each way in which programs/behaviours.cu can end."""

import pathlib

from wb_case import write

PROGRAM = pathlib.Path(__file__).parent / "programs/behaviours.cu"


def line_of(mark):
    lines = PROGRAM.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"// line: {mark}" in line)


def raw(values):
    return "\n".join(map(str, [len(values), *values]))


def make_assignment(folder, behaviours, length=200, **settings):
    for number, behaviour in enumerate(behaviours):
        dataset = folder / "data" / str(number)
        write(dataset / "behaviour.txt", behaviour)
        write(dataset / "in.raw", raw(range(1, length + 1)))
        write(dataset / "out.raw", raw(range(2, 2 * length + 2, 2)))
        write(dataset / "case.json", {"label": behaviour})
    write(
        folder / "assignment.json",
        {
            "format": 1,
            "inputs": ["behaviour.txt", "in.raw"],
            "expected": "out.raw",
            "type": "vector",
            "datasets": "data",
            "points": {"answers": 60, "findings": 10},
            "rules": [
                {
                    "name": "On the GPU",
                    "points": 10,
                    "required": True,
                    "checks": [{"measure": "global_stores", "at_least": "answer.count"}],
                },
                {
                    "name": "One launch",
                    "points": 20,
                    "hint": "Launch once.",
                    "checks": [{"measure": "launches", "at_most": 1, "all_launches": True}],
                },
            ],
            **settings,
        },
    )
    return folder
