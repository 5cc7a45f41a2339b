"""From the quenches so far to the next parameters: what to aim at, a surrogate, and a step."""
