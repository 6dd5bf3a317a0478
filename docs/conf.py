"""Sphinx's settings for the manual. The README has the command that builds it."""

import sys
from pathlib import Path

import hotpot

sys.path.insert(0, str(Path(__file__).resolve().parent / "_site"))

project = "hotpot"
author = "The hotpot developers"
copyright = f"2026, {author}"
version = release = hotpot.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc", "site_pages"]
exclude_patterns = ["_site"]

# Options such as --plot and quoted labels must stay as they are typed.
smartquotes = False
highlight_language = "none"
myst_heading_anchors = 4
myst_enable_extensions = ["html_image"]

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_member_order = "bysource"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "pydata_sphinx_theme"
html_title = "hotpot"
html_static_path = ["_site/static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_sidebars = {"index": [], "examples": []}
html_theme_options = {
    "navbar_align": "left",
    "secondary_sidebar_items": ["page-toc"],
    "footer_start": ["copyright"],
    "footer_end": [],
}
