"""The backend of a lone worker. The Redis backend builds on these parts, and falls back to them."""
