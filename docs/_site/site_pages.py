"""A Sphinx extension that adds what only the site has: its menus and its generated pages.

The Markdown in docs/ holds none of Sphinx's syntax, so that it also reads on a git host.
"""

import inspect
import re
import shutil
from collections import defaultdict
from pathlib import Path

from diagram_pages import diagram_page, draw, escape, thumbnails

import hotpot
from hotpot_core.discovery import registry

ROOT = Path(__file__).resolve().parents[2]

#: The pages under each page. Sphinx warns of any that is left out.
MENUS = {
    "index": ["Examples <examples>", "guide", "gallery", "reference", "api"],
    "guide": ["diagrams", "your-diagram", "page", "exports", "one-class", "from-r"],
    "gallery": ["generated/plugins/*/README"],
    "reference": [
        *["fitting", "scores", "figures", "errors-covariates-order", "formulas"],
        *["tables", "units-and-limits", "cli", "plugins", "format", "mathematics", "benchmarks"],
        *["generated/CHANGELOG", "generated/CONTRIBUTING"],
    ],
    "api": ["generated/api/*"],
}


def menu(pages):
    return "\n\n```{toctree}\n:hidden:\n:glob:\n\n" + "\n".join(pages) + "\n```\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def by_plugin():
    offers = defaultdict(list)
    for found in [*registry().diagrams.values(), *registry().schemes.values()]:
        offers[found.distribution].append(found.offer)
    return offers


def write_plugin(folder, plugin, offers):
    """Write a page for each diagram, and over them one with the plugin's own notes."""
    folder.mkdir(parents=True)
    for offer in offers:
        write(folder / f"{offer.name}.md", diagram_page(offer, plugin))
        if isinstance(offer, hotpot.Diagram):
            draw(offer.name, folder / f"{offer.name}.png")
    readme = ROOT / "plugins" / plugin / "README.md"
    notes = readme.read_text(encoding="utf-8").partition("\n")[2] if readme.exists() else ""
    # The sheet of all its diagrams gives way to pictures that are links.
    before, _, after = re.sub(r"!\[.*\]\(diagrams\.png\)", "\0", notes).partition("\0")
    title = offers[0].subject or plugin
    parts = [f"# {escape(title[0].upper() + title[1:])}", before, thumbnails(offers), after]
    write(folder / "README.md", "\n\n".join(parts) + menu(offer.name for offer in offers))


def promised_members(kind):
    """Return the methods and properties that api.md lists. Any others are for hotpot's own use."""
    contract = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    section, row = rf"^## {kind.__name__}\n(?:(?!## ).*\n)*", rf"^\| `{kind.__name__}\b.*"
    text = "".join(re.findall(f"{section}|{row}", contract, re.M))
    names = set(re.findall(r"`\.?(\w+)[`(]", text)) & set(dir(kind))
    return sorted(name for name in names if hasattr(inspect.getattr_static(kind, name), "__get__"))


def api_page(name):
    thing = getattr(hotpot, name)
    directive = f"{'autoclass' if inspect.isclass(thing) else 'autofunction'}:: {name}"
    if inspect.isclass(thing) and (members := promised_members(thing)):
        directive += f"\n   :members: {', '.join(members)}"
    return f"{name}\n{'=' * len(name)}\n\n.. currentmodule:: hotpot\n\n.. {directive}\n"


def generate(app):
    folder = Path(app.srcdir) / "generated"
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("CHANGELOG.md", "CONTRIBUTING.md"):
        write(folder / name, (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](../"))
    for name in set(hotpot.__all__) - {"__version__"}:
        write(folder / "api" / f"{name}.rst", api_page(name))
    for plugin, offers in by_plugin().items():
        write_plugin(folder / "plugins" / plugin, plugin, offers)


def gallery(text):
    """Put each installed plugin's linked pictures in place of the table and the sheets."""
    sections = [
        f"### [{escape(offers[0].subject or plugin)}](generated/plugins/{plugin}/README.md)\n\n"
        + thumbnails(offers, f"generated/plugins/{plugin}/")
        for plugin, offers in sorted(by_plugin().items())
    ]
    return re.sub(r"\| Subject \|.*?(?=\n\n## )", lambda _: "\n\n".join(sections), text, flags=re.S)


def link_to_docstring(found):
    return f"[{found[0]}](generated/api/{found[1]}.rst)" if found[1] in hotpot.__all__ else found[0]


def adapt(app, page, source):
    text = source[0]
    if page == "gallery":
        text = gallery(text)
    if page == "api":
        text = re.sub(r"(?<!\[)`(\w+)(?:\([^`]*\))?`", link_to_docstring, text)
    if not page.startswith("generated/"):
        text = re.sub(r"\]\(\.\./(?=plugins/|CHANGELOG|CONTRIBUTING)", "](generated/", text)
    source[0] = text + (menu(MENUS[page]) if page in MENUS else "")


def setup(app):
    app.connect("builder-inited", generate)
    app.connect("source-read", adapt)
    return {"parallel_read_safe": True}
