"""Share turns, signals, flags and budgets between workers, through Redis. Needs the `redis` extra.

Each key starts with `ago:v2:<site>:`, and expires. To change a format, change that version: workers of two versions
then ignore each other.

    turn:<viewer>:<message id>    stream of `frames`, each batch with a `head`: "<segment> <index> <continues> <ending>"
    open:<viewer>                 lease table of open turns, by message id
    streams:<payer>, replays:…    lease tables of open streams
    flag:<kind>:<viewer>:…        flags
    once:…                        the records of what must happen once
    announced                     stream of the signals that a worker must get even if it was away
    rate:…                        throttled-py's counters

A lease table is a hash whose values are "<expiry in ms> <payload>", so a dead worker's entries lapse by themselves.
The channels `signals:all` and `signals:<worker>` have the same prefix, and carry JSON or the word "announced".
"""
