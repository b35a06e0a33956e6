"""Share turns, signals, flags and budgets between workers, through Redis. Needs the `redis` extra.

The keys are a stored format. Each starts with `ago:v1:<site>:`, and each expires:

    turn:<viewer>:<message id>    stream of `frames`, each batch with a `head`: "<segment> <index> <continues> <ending>"
    open:<viewer>                 roster of open turns, by message id
    streams:<payer>, replays:…    rosters of open streams
    mark:<kind>:<viewer>:…        flags
    rate:…                        throttled-py's counters

A roster is a hash whose values are "<expiry in ms> <payload>", so that a dead worker's entries lapse by themselves.
The channels `signals:all` and `signals:<worker>` have the same prefix, and carry JSON.
"""
