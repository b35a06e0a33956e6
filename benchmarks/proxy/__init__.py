"""What relaying chat costs a host, beside nginx and three Python relays. docs/reference/performance.md has the method.

    scripts/bench
    scripts/bench --measures frames --peers ours textbook --rounds 2

The exit status is 1 if a target is missed or a check fails.
"""
