# U = k q_i q_j / r + A exp(-r / rho) - C / r^6, in eV, Å and e. See docs/methods/potentials.md.
name: bks
revision: 1
citation: van Beest, Kramer and van Santen, Phys Rev Lett 64, 1955 (1990)
validity: >-
  Crystalline and amorphous silica. With the full dispersion term the glass comes out denser than
  the measured 2.20 g/cm³.
validated:
  - mol_percent: {SiO2: [100, 100]}
    evidence: >-
      Silica is all that it was made for. mdgen has checked the stiffness of quartz, and has
      compared no glass with measurements.
cutoff_A: 10
switch_A: 1

species:
  O: {charge_e: -1.2}
  Si: {oxide: SiO2, charge_e: 2.4}

pairs:
  O-O: {A_eV: 1388.773, rho_A: 0.36231884058, C_eV_A6: 175.0}  # 1 / rho = 2.76
  Si-O: {A_eV: 18003.7572, rho_A: 0.20520481493, C_eV_A6: 133.5381}  # 1 / rho = 4.87318
