"""Published methods repeated with mdgen, a folder a paper. README.md lists the commands."""
