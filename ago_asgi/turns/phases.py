"""The phases of a run, the moves between them, and the outcome that it ends with. Only `Run` changes a phase."""

from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

from ..errors import Failure
from ..state.log import State


class Phase(Enum):
    STREAMING = auto()  # AGO's frames are being read.
    HELD = auto()  # AGO has paused, and the server is answering its calls.
    RESUMING = auto()  # The calls are answered, and AGO is being asked to continue.
    PAUSED = auto()  # The browser is to answer the pause. Its continue starts another run.
    STOPPING = auto()  # The visitor has told AGO to stop, and AGO is to end the stream.
    ABORTING = auto()  # The outcome is decided, and the task is about to be cancelled.
    ENDED = auto()


MOVES: dict[Phase, set[Phase]] = {
    Phase.STREAMING: {Phase.HELD, Phase.PAUSED, Phase.STOPPING, Phase.ABORTING, Phase.ENDED},
    Phase.HELD: {Phase.RESUMING, Phase.PAUSED, Phase.ABORTING, Phase.ENDED},
    Phase.RESUMING: {Phase.STREAMING, Phase.ABORTING, Phase.ENDED},
    Phase.PAUSED: {Phase.ABORTING, Phase.ENDED},
    Phase.STOPPING: {Phase.ABORTING, Phase.ENDED},
    Phase.ABORTING: {Phase.ENDED},
    Phase.ENDED: set(),
}

# What readers and other workers are told on entering a phase. The other phases change nothing for them.
LOG_STATES: dict[Phase, State] = {Phase.STREAMING: "running", Phase.HELD: "held", Phase.PAUSED: "paused"}

# `error` is AGO's own report. `cut` is a failure to read AGO's stream, and `failed` is any other failure of ours.
OutcomeKind: TypeAlias = Literal[
    "done", "paused", "handed_over", "canceled", "error", "cut", "failed", "unfinished", "empty"
]


class Outcome(NamedTuple):
    """How a run ended. `stops_ago` says that AGO would go on answering, or waiting, unless we tell it to stop."""

    kind: OutcomeKind
    failure: Failure | None = None
    stops_ago: bool = False
