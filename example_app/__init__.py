"""Slow Pour, a small FastAPI shop with AGO chat. Start reading at `chat.py`."""
