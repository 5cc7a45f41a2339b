"""Property classes of chalcogenide glasses, after Sci. Rep. (2025), s41598-025-04391-9."""
