"""The panel never says that an action failed, was stopped or should be tried again when it took effect."""

import threading

import pytest
from playwright.sync_api import expect

from ago_asgi import Call, Timeouts
from ago_asgi.testing import FunctionCall


@pytest.fixture
def may_book():
    may_book = threading.Event()
    yield may_book
    may_book.set()


@pytest.fixture
def open_shop(load, fake, may_book):
    def open_it(**settings):
        widget = load(settings=settings)

        @widget.pages.ago.function
        def refund(call: Call):
            call.progress("Paying")
            may_book.wait(30)

        fake.script(FunctionCall("host__refund"), "Refunded.")
        return widget.open()

    return open_it


def test_a_function_that_outlasts_a_stop_is_in_progress_until_it_is_done(open_shop, may_book):
    widget = open_shop()
    widget.send()
    expect(widget.part("tool")).to_have_count(2)
    widget.button("Stop").click()

    expect(widget.answer).to_contain_text("Stopped")
    expect(widget.part("tool")).to_have_text(["RefundIn progress", "PayingIn progress"])
    may_book.set()
    expect(widget.part("tool")).to_have_text(["RefundDone", "PayingDone"])
    widget.page.reload()
    expect(widget.part("tool")).to_have_text(["RefundDone"])
    expect(widget.button("Try again")).to_have_count(0)


def test_an_action_whose_result_ago_refuses_is_said_to_be_done(open_shop, fake, may_book):
    widget = open_shop()
    may_book.set()
    fake.refuse_next(422, "No.", to="/submit")
    widget.send()

    expect(widget.alert).to_have_text("The action was done, but the assistant could not finish its answer.")
    expect(widget.button("Try again")).to_have_count(0)


def test_a_function_that_was_cut_off_may_have_been_done(open_shop):
    widget = open_shop(timeouts=Timeouts(function=0.5))
    widget.ask()

    expect(widget.part("tool").first).to_have_text("RefundMay have been done")
