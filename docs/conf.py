"""Sphinx's settings for the manual. ``make docs`` builds it into ``site/``."""

project = "mdgen"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# The source folder is the whole clone, so that a link to a study or to the changelog works the same
# on the site as in the repository.
root_doc = "docs/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/**.md",
    "datasets/README.md",
    "studies/**README.md",
]
exclude_patterns = [".*", "results", "site"]
myst_heading_anchors = 4

default_role = "literal"
autodoc_member_order = "bysource"
napoleon_use_ivar = True

html_theme = "furo"
html_title = "mdgen"
html_show_copyright = False
