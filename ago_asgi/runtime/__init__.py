"""What the process provides to every part: the host's callbacks, per-loop resources, shutdown, logs and traces."""
