"""The manual's links and index, and what its reference must name."""

import re

from manual.pages import DOCS, PAGES, PROJECT, prose_of
from ruamel.yaml import YAML

from uno_sim import View, __version__
from uno_sim.rules.options import OPTIONS, TRAITS
from uno_sim.workers.loading.installed import built_in_names


def links_of(page):
    """Each link that stays in the project, as a file and the heading in it."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" not in target:
            file, _, heading = target.partition("#")
            yield (page.parent / file).resolve() if file else page, heading


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {file.name}#{heading}"
        for page in PAGES
        for file, heading in links_of(page)
        if not file.exists() or (heading and heading not in anchors_of(file))
    ]
    assert not broken


def test_the_index_has_every_page_and_the_findings_every_study():
    index, findings = DOCS / "README.md", DOCS / "findings.md"
    linked = {file for page in (index, findings) for file, _ in links_of(page)}
    assert set(PAGES) - linked == {index}


def test_the_reference_has_every_built_in_and_all_of_the_view():
    page = (DOCS / "reference/strategies.md").read_text(encoding="utf-8")
    members = [name for name in vars(View) if name[0] != "_" and name != "parts"]
    missing = [n for n in (*built_in_names(), *members) if not re.search(rf"`(view\.)?{n}\b", page)]
    assert not missing


def test_the_rules_have_every_option_and_trait():
    page = (DOCS / "reference/rules.md").read_text(encoding="utf-8")
    assert not [key for key in OPTIONS | TRAITS if f"| `{key}` |" not in page]


def test_the_citation_is_of_this_version():
    assert YAML(typ="safe").load(PROJECT / "CITATION.cff")["version"] == __version__
