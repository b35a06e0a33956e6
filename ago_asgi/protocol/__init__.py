"""AGO's wire format: frames in, typed events out. Nothing here does I/O, and nothing else reads a frame's keys."""
