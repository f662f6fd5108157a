import re
from pathlib import Path

from benchmarks.tables import pages

ROOT = Path(__file__).parents[1]


def test_the_generated_tables_are_current():
    stale = [path.name for path, text in pages().items() if text != path.read_text()]
    assert not stale, "run python -m benchmarks.tables"


def anchors(page):
    """As GitHub makes them of the headings."""
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for path, text in pages().items():
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
            page = path.parent / (file or path.name)
            if not page.exists() or (anchor and anchor not in anchors(page)):
                broken.append(f"{path.name} links to {file}#{anchor}")
    assert broken == []


def test_the_architecture_names_every_pass_and_only_files_that_exist():
    named = set(re.findall(r"`([\w/]+\.(?:py|cpp))`", (ROOT / "docs/architecture.md").read_text()))
    layers = ("gen", "hdl", "sim", "boards", "rasterloom", "tests")
    files = [each.as_posix() for layer in layers for each in (ROOT / layer).rglob("*.*")]
    assert [name for name in named if not any(each.endswith(f"/{name}") for each in files)] == []
    passes = {f"passes/{each.name}" for each in (ROOT / "gen/passes").glob("[a-z]*.py")}
    assert passes <= {name.removeprefix("gen/") for name in named}
