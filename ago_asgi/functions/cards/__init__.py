"""Cards: the reference that a browser holds, and the drawing that it stands for."""
