"""`ago-asgi dev`: a site, unchanged, against the stand-in."""
