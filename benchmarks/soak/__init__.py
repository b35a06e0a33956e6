"""Costly guests on one worker, and then mixed load with injected faults on two workers and Redis.

docs/reference/performance.md says what is checked. The exit status is 1 if a claim does not hold.
"""
