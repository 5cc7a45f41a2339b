"""Young's modulus as the Makishima-Mackenzie model plus a boosted residual: a published method."""
