import re

from benchmarks.tables import pages


def test_the_generated_tables_are_current():
    stale = [path.name for path, text in pages().items() if text != path.read_text()]
    assert not stale, "run python -m benchmarks.tables"


def test_every_link_leads_to_a_file():
    for path, text in pages().items():
        for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
            assert (path.parent / link).exists(), f"{path.name} links to {link}"
