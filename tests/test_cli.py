"""`sslcore check`. The course commands are tested in tests/course."""

import pytest

from sslcore import claims
from sslcore.claims.core import Claim, at_most
from sslcore.cli import main


@pytest.mark.parametrize(
    ("gap", "status", "word"), [(0.0, 0, "ok"), (1.0, 1, "FAIL"), (float("nan"), 1, "FAIL")]
)
def test_check_prints_the_table_and_fails_with_a_claim(monkeypatch, capsys, gap, status, word):
    only = Claim("C1", "48.1", "One and one make two.", lambda seed: [at_most("gap", gap, 1e-9)])
    monkeypatch.setattr(claims, "all_claims", lambda: [only])
    assert main(["check"]) == status
    out = capsys.readouterr().out
    assert "0.939" in out and f"{word:<5}C1" in out and f"{1 - status} of 1 checks passed" in out
    assert f"- {at_most('gap', gap, 1e-9)}" in out and "must be at most" in out
