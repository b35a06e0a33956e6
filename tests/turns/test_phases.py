"""The diagram in the architecture page is the table that a run follows."""

import re
from pathlib import Path

from ago_asgi.turns.phases import MOVES, Phase


def test_the_diagram_shows_every_legal_move_and_no_other():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()
    drawn = {(Phase[start], Phase[end]) for start, end in re.findall(r"(\w+) --> (\w+)", page)}
    aborts = {(phase, Phase.ABORTING) for phase in Phase if phase not in (Phase.ABORTING, Phase.ENDED)}

    assert drawn | aborts == {(start, end) for start, ends in MOVES.items() for end in ends}
