"""Our widget beside the vendor's `mountChatWidget` (`@useago/sdk` 1.9.0), in one run of Chromium.

    scripts/bench-widget

Each target is printed as met or missed, and a miss makes the exit status 1. Both widgets talk to
the same mount, with `FakeAgo` behind it, and each measurement has a fresh browser profile.

Bytes
    What Chromium reports as received, response headers included, for everything but the host's own
    page. Our mount has no middleware around it, and serves its files as Brotli, which
    browsers accept on HTTPS and loopback. The vendor's files are gzipped for it. "Open" adds the panel,
    the API calls and the event stream of a one-sentence answer. A KB is 1,000 bytes.

Opening
    On Chromium's emulation of slow 4G (1.6 Mbit/s, 150 ms a round trip) with an empty cache, the best of
    three runs. The launcher's time runs from the first request for the widget to the last reply before
    the tap. The tap's runs from a click, with no hover before it, to the frame that shows the message box.
    The vendor loads all its code with the page, so it pays before the tap and we pay after it. Files are
    those that arrive in between, and round trips are the longest chain of them, one after another.

Main thread
    The page's main thread, from a Chromium trace that runs from pressing Enter until half a
    second after the last word shows. So reading the stream, script, style, layout, paint and garbage
    collection all count. Times are the thread's CPU time, which other programs hardly disturb; the
    longest task's wall time is printed too. A token is a word or a piece of table syntax, in a frame
    of its own. Tokens leave at a fixed rate (`--rate`), whether or not the page keeps up. Growth
    compares 50,000 tokens with 5,000. A run fails unless the page ends up with the last word and
    with every bold word or row.

Markdown alone
    The renderer's CPU time, without layout, for hostile text in pieces of 20 characters: the best of
    three runs at 200,000 characters over the same at 20,000. Linear cost gives 10 and quadratic 100;
    the limit of 25 leaves room for garbage collection.
"""
