description: >-
  The quench that the mdgen2027 potential was fitted with. Its parameters make up for the fast
  cooling, so that the two together give the measured glass at room temperature.
timestep_fs: 2
stages:
  - {ensemble: nvt, temperature_K: 4500, time_ps: 2}
  # Pressure keeps borates and alkali-rich melts from boiling, and is gone before most freeze.
  - {ensemble: npt, temperature_K: 4000, pressure_GPa: 0.7, to_K: 3000, to_GPa: 0.25, rate_K_per_ps: 100}
  - {ensemble: npt, to_K: 2000, to_GPa: 0, rate_K_per_ps: 100}
  - {ensemble: npt, to_K: 1000, rate_K_per_ps: 100}
  - {ensemble: npt, to_K: 300, rate_K_per_ps: 250}
