"""Drive a widget in Chromium, and read what it cost."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page

from ago_asgi.testing import FakeAgo, Prompt

from .answers import LAST_WORD, Answer, paced, sentence

_LAUNCHERS = {"ours": "#ago-chat-button", "vendor": ".ago-chat-widget-launcher"}
_PATIENCE_SECONDS = 900
_MARK = "measured page"
# Chrome's "Slow 4G": 1.6 Mbit/s down, 750 kbit/s up, and 150 ms for each round trip.
_SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
# The page clicks for itself, because a real pointer would hover first and give our loader a head start.
_TAP = """async (launcher) => {
    const box = () => (document.querySelector("ago-chat")?.shadowRoot ?? document).querySelector("textarea");
    const start = performance.now();
    document.querySelector(launcher).click();
    do await new Promise(requestAnimationFrame);
    while (!box()?.checkVisibility());
    const usable = performance.now();
    const fetches = performance.getEntriesByType("resource").filter((entry) => entry.responseEnd <= usable);
    return { start, usable, fetches: fetches.map((entry) => [entry.startTime, entry.responseEnd]) };
}"""


@dataclass(frozen=True)
class Traffic:
    """Bytes received, by path."""

    closed: dict[str, int]
    opened: dict[str, int]


@dataclass(frozen=True)
class Opening:
    """What it takes to get a usable message box. Times are in milliseconds."""

    before_tap: float
    after_tap: float
    files: int
    round_trips: int


@dataclass(frozen=True)
class MainThread:
    """Milliseconds."""

    total: float
    longest: float
    longest_wall: float


@dataclass(frozen=True)
class Bench:
    browser: Browser
    address: str
    fake: FakeAgo
    rate: float

    def traffic(self, widget: str) -> Traffic:
        paths: dict[str, str] = {}
        received: dict[str, int] = {}

        def requested(event: dict[str, Any]) -> None:
            url = event["request"]["url"]
            if event["type"] != "Document" and not url.startswith("data:"):
                paths[event["requestId"]] = urlsplit(url).path

        def counted(event: dict[str, Any]) -> None:
            received[event["requestId"]] = received.get(event["requestId"], 0) + event["encodedDataLength"]

        def by_path() -> dict[str, int]:
            return {path: sum(received.get(id, 0) for id in paths if paths[id] == path) for path in paths.values()}

        with self._page() as page:
            network = page.context.new_cdp_session(page)
            network.on("Network.requestWillBeSent", requested)
            # A stream that is still open, or was cancelled, has no final count.
            network.on("Network.dataReceived", counted)
            network.on(
                "Network.loadingFinished", lambda end: received.update({end["requestId"]: end["encodedDataLength"]})
            )
            network.send("Network.enable")
            page.goto(f"{self.address}/pages/{widget}")
            # Long enough to catch what a page loads on a timer or when idle.
            page.wait_for_timeout(3000)
            closed = by_path()
            with self._conversation(page, widget, sentence()) as converse:
                converse()
            return Traffic(closed, by_path())

    def opening(self, widget: str) -> Opening:
        with self._page() as page:
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", _SLOW_4G)
            page.goto(f"{self.address}/pages/{widget}")
            page.wait_for_selector(_LAUNCHERS[widget])
            tap = page.evaluate(_TAP, _LAUNCHERS[widget])
        earlier = [(start, end) for start, end in tap["fetches"] if start < tap["start"]]
        later = [(start, end) for start, end in tap["fetches"] if start >= tap["start"]]
        return Opening(
            before_tap=max(end for _, end in earlier) - min(start for start, _ in earlier),
            after_tap=tap["usable"] - tap["start"],
            files=len(later),
            round_trips=_longest_chain(later),
        )

    def main_thread(self, widget: str, answer: Answer) -> MainThread:
        with self._page() as page:
            page.goto(f"{self.address}/pages/{widget}")
            with self._conversation(page, widget, answer) as converse:
                self.browser.start_tracing(page=page, categories=["toplevel", "blink.user_timing"])
                page.evaluate("name => { performance.mark(name) }", _MARK)
                converse()
                events = json.loads(self.browser.stop_tracing())["traceEvents"]
        return _read_trace(events)

    def markdown_alone(self, text: str) -> float:
        """Milliseconds of CPU time."""
        with self._page() as page:
            page.goto(f"{self.address}/pages/markdown")
            page.evaluate("text => { window.pieces = text.match(/[^]{1,20}/g) }", text)
            metrics = page.context.new_cdp_session(page)
            metrics.send("Performance.enable", {"timeDomain": "threadTicks"})

            def clock() -> float:
                readings = metrics.send("Performance.getMetrics")["metrics"]
                return next(float(reading["value"]) for reading in readings if reading["name"] == "ThreadTime")

            def run() -> float:
                start = clock()
                page.evaluate("draw()")
                return (clock() - start) * 1000

            return min(run() for _ in range(3))

    @contextmanager
    def _page(self) -> Iterator[Page]:
        with self.browser.new_context(viewport={"width": 1280, "height": 800}) as context:
            yield context.new_page()

    @contextmanager
    def _conversation(self, page: Page, widget: str, answer: Answer) -> Iterator[Callable[[], None]]:
        """Open the chat and type. Yields a function that sends, and returns once the answer is on the page."""
        sent = threading.Event()

        def note_the_end(prompt: Prompt) -> list[str]:
            sent.set()
            return []

        def converse() -> None:
            page.keyboard.press("Enter")
            # The page is left alone until the stream is over, so that looking at it costs next to nothing.
            if not sent.wait(len(answer.tokens) / self.rate + _PATIENCE_SECONDS):
                raise TimeoutError("The stand-in never finished its answer.")
            shown = "([log, word]) => log.textContent.includes(word)"
            page.wait_for_function(shown, arg=[log, LAST_WORD], polling=250, timeout=_PATIENCE_SECONDS * 1000)
            page.wait_for_timeout(500)

        self.fake.script(paced(answer.tokens, self.rate), note_the_end)
        page.click(_LAUNCHERS[widget])
        page.get_by_role("textbox").fill("Where is my parcel?")
        log = page.get_by_role("log").element_handle()
        # Let the opening animation end.
        page.wait_for_timeout(1000)
        yield converse
        drawn = log.evaluate("(log, selector) => log.querySelectorAll(selector).length", answer.selector)
        if drawn < answer.count:
            raise RuntimeError(f"The page ({widget}) has {drawn} <{answer.selector}> elements, not {answer.count}.")


def _longest_chain(fetches: list[tuple[float, float]]) -> int:
    """The most fetches of which each began after the one before had ended."""
    length, free_from = 0, 0.0
    for start, end in sorted(fetches, key=lambda fetch: fetch[1]):
        if start >= free_from:
            length, free_from = length + 1, end
    return length


def _read_trace(events: list[dict[str, Any]]) -> MainThread:
    """`ts` and `dur` are microseconds of wall time; `tts` and `tdur`, of the thread's CPU time."""
    thread = next((event["pid"], event["tid"]) for event in events if event["name"] == _MARK)
    spans = [event for event in events if (event["pid"], event["tid"]) == thread and "tdur" in event]
    # Chromium runs a task's promise callbacks after the task's own span, and they block the page just the same.
    tasks: list[list[dict[str, Any]]] = []
    for span in sorted(spans, key=lambda span: span["ts"]):
        if span["name"] == "ThreadControllerImpl::RunTask":
            tasks.append([span])
        elif tasks and span["name"] == "BlinkScheduler_PerformMicrotaskCheckpoint":
            tasks[-1].append(span)

    def elapsed(spans: list[dict[str, Any]], start: str, length: str) -> float:
        return float(max(span[start] + span[length] for span in spans) - min(span[start] for span in spans)) / 1000

    return MainThread(
        total=elapsed(spans, "tts", "tdur"),
        longest=max(elapsed(task, "tts", "tdur") for task in tasks),
        longest_wall=max(elapsed(task, "ts", "dur") for task in tasks),
    )
