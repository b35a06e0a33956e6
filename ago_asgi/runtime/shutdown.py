"""Tell whether the server is about to exit. This is the only module that looks inside uvicorn.

A mounted app gets no lifespan events, and uvicorn sends the host's only after every request has ended.
"""

import signal


def server_is_exiting() -> bool:
    """Whether uvicorn has begun to shut down. Under another server, this is always false."""
    # uvicorn's handler for SIGTERM is a method of the server that it stops.
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    if getattr(server, "should_exit", False) is True:
        return True
    # At `--limit-max-requests` it sets no flag, and only closes its listeners.
    return any(not listener.is_serving() for listener in getattr(server, "servers", ()))
