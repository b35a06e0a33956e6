"""Compare a key from the browser with ours. Nothing says how loosely AGO reads one, so we read it very loosely."""

import re

_NOT_A_LETTER = re.compile(r"[\W_]")


def plain_key(key: str) -> str:
    """The key without letter case or punctuation, so that `Agent-ID` is `agentid`."""
    return (key if key.isalnum() else _NOT_A_LETTER.sub("", key)).casefold()
