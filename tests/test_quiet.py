"""Warning filters survive threads whose blocks overlap."""

import threading
import warnings

import pytest

from sslcore.numerics.quiet import filters_restored, quietly


def overlapping(block, meanwhile=lambda: None):
    """Let another thread enter `block` first and leave it first."""
    entered, leave = threading.Event(), threading.Event()

    def other():
        with block(), warnings.catch_warnings(action="ignore", category=FutureWarning):
            entered.set()
            leave.wait(60)

    thread = threading.Thread(target=other)
    thread.start()
    entered.wait(60)
    try:
        meanwhile()
    finally:
        with block(), warnings.catch_warnings():
            leave.set()
            thread.join()


@pytest.mark.parametrize(
    ("block", "kept"), [(quietly, True), (filters_restored, True), (warnings.catch_warnings, False)]
)
def test_overlapping_blocks_leave_the_filters_as_they_were(block, kept):
    before = list(warnings.filters)
    overlapping(block)
    assert (warnings.filters == before) == kept


def test_only_the_quiet_thread_is_silenced():
    with warnings.catch_warnings(record=True, action="always") as heard:
        with quietly():
            warnings.warn("silenced", stacklevel=1)
        overlapping(quietly, lambda: warnings.warn("heard", stacklevel=1))
    assert [str(warning.message) for warning in heard] == ["heard"]
