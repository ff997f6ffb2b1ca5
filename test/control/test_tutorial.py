"""The controllers in the README and docs/controllers.md do what the pages say."""

import re

import pytest
from support.processes import CHECKOUT
from support.trials import scored


@pytest.mark.parametrize(
    ("name", "harder"), [("docs/controllers.md", "uncertain"), ("README.md", "contact")]
)
def test_it_inserts_on_random_and_mostly_misses_on_a_harder_suite(tmp_path, name, harder):
    page = (CHECKOUT / name).read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])

    def inserted(suite):
        results = (scored(tmp_path / "mine.py:Mine", suite, seed)[0] for seed in range(5))
        return sum(result["outcome"] == "inserted" for result in results)

    assert inserted("random") == 5
    assert inserted(harder) <= 1
