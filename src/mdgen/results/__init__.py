"""The keys of what the public calls return, and the type of each value.

At run time these results are plain dictionaries, the same that ``--json`` prints. A key that a call
gains needs its line here, and tests/test_types.py holds real results against these classes.
"""

#: Data whose shape is not mdgen's to fix, such as the settings that a file records.
type Json = bool | int | float | str | list[Json] | dict[str, Json] | None
