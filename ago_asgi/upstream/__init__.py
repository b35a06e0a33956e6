"""Talk to AGO: build a request, send it once, and read what comes back."""
