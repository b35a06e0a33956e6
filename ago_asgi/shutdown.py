"""Tell whether the server is about to exit. This is the only module that looks inside uvicorn.

A mounted app gets no lifespan events, and uvicorn sends the host's only after every request has ended.
"""

import signal


def server_is_exiting() -> bool:
    """uvicorn's handler for SIGTERM is a method of the server that it stops. Under another server this is false."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return getattr(server, "should_exit", False) is True
