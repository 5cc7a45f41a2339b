# U = k q_i q_j (1 / r - 1 / rc + (r - rc) / rc^2) + A exp(-B r) - C / r^6 + D / r^24,
# in eV, Å and e. See docs/methods/potentials.md.
name: shik
revision: 1
citation: >-
  Sundararaman, Huang, Ispas and Kob, J Chem Phys 148, 194504 (2018); 150, 154505 (2019); 152,
  104501 (2020); Shih, Sundararaman, Ispas and Huang, J Non-Cryst Solids 565, 120853 (2021), as
  cited by amorphouspy 0.8.1 and lammps-tablegen 0.3.3
validity: >-
  Silica, and alkali and alkaline-earth silicate, aluminosilicate, borate and borosilicate glasses.
  It was fitted to the structure of ab initio melts and to measured densities and moduli.
validated:
  # The papers claim more. This is all that mdgen has compared with measurements.
  - mol_percent: {SiO2: [75, 100], Na2O: [0, 15], CaO: [0, 10]}
    evidence: >-
      Two glasses only, silica and 75SiO2-15Na2O-10CaO, against SciGlass. With the standard protocol,
      both are within 3% in density and 9% in E.
# The authors' LAMMPS style, github.com/compmatscirpi/SHIK-potential, cuts the short-range term off
# at 8 Å, where this fade is centred, and has this undamped Coulomb term.
cutoff_A: 8.5
switch_A: 1
wolf_coulomb: {cutoff_A: 10}

species:
  O: {charge_e: neutral}
  Si: {oxide: SiO2, charge_e: 1.7755}
  Li: {oxide: Li2O, charge_e: 0.5727}
  Na: {oxide: Na2O, charge_e: 0.6018}
  K: {oxide: K2O, charge_e: 0.6849}
  Mg: {oxide: MgO, charge_e: 1.085}
  Ca: {oxide: CaO, charge_e: 1.4977}
  # In a melt, steps of 2 fs carry this light ion deep into the r^-24 wall, and the box blows up.
  B: {oxide: B2O3, charge_e: 1.6126, longest_timestep_fs: 0.7}
  Al: {oxide: Al2O3, charge_e: 1.6334}

# Pairs that are not listed feel only the Coulomb term.
pairs:
  O-O: {A_eV: 1120.5, B_per_A: 2.8927, C_eV_A6: 26.132, D_eV_A24: 16800}
  Si-O: {A_eV: 23108, B_per_A: 5.0979, C_eV_A6: 139.7, D_eV_A24: 66.0}
  Li-O: {A_eV: 6745.2, B_per_A: 4.912, C_eV_A6: 41.221, D_eV_A24: 70.0}
  Na-O: {A_eV: 1127566, B_per_A: 6.8986, C_eV_A6: 40.562, D_eV_A24: 16800}
  K-O: {A_eV: 258160, B_per_A: 5.1698, C_eV_A6: 130.77, D_eV_A24: 16800}
  Mg-O: {A_eV: 139373, B_per_A: 6.0395, C_eV_A6: 79.562, D_eV_A24: 16800}
  Ca-O: {A_eV: 146905, B_per_A: 5.6094, C_eV_A6: 45.073, D_eV_A24: 16800}
  B-O: {A_eV: 16182, B_per_A: 5.6069, C_eV_A6: 59.203, D_eV_A24: 32.0}
  Al-O: {A_eV: 21740, B_per_A: 5.3054, C_eV_A6: 65.815, D_eV_A24: 66.0}
  Si-Si: {A_eV: 2798.0, B_per_A: 4.4073, C_eV_A6: 0.0, D_eV_A24: 3423204}
  Li-Si: {A_eV: 17284, B_per_A: 4.3848, C_eV_A6: 0.0, D_eV_A24: 16800}
  Na-Si: {A_eV: 495653, B_per_A: 5.4151, C_eV_A6: 0.0, D_eV_A24: 16800}
  K-Si: {A_eV: 268967, B_per_A: 4.3289, C_eV_A6: 0.0, D_eV_A24: 16800}
  Mg-Si: {A_eV: 516227, B_per_A: 5.3958, C_eV_A6: 0.0, D_eV_A24: 16800}
  Ca-Si: {A_eV: 77366, B_per_A: 5.077, C_eV_A6: 0.0, D_eV_A24: 16800}
  B-Si: {A_eV: 4798.0, B_per_A: 3.6703, C_eV_A6: 207.0, D_eV_A24: 16800}
  Li-B: {A_eV: 4148.6, B_per_A: 3.5726, C_eV_A6: 102.36, D_eV_A24: 16800}
  Na-B: {A_eV: 3148.5, B_per_A: 3.6183, C_eV_A6: 34.0, D_eV_A24: 16800}
  K-B: {A_eV: 1548.6, B_per_A: 2.7283, C_eV_A6: 201.36, D_eV_A24: 16800}
  Mg-B: {A_eV: 5000.0, B_per_A: 4.0533, C_eV_A6: 0.736, D_eV_A24: 16800}
  Ca-B: {A_eV: 848.55, B_per_A: 5.9826, C_eV_A6: 81.355, D_eV_A24: 16800}
  B-B: {A_eV: 1805.5, B_per_A: 3.8228, C_eV_A6: 69.174, D_eV_A24: 6000.0}
  Li-Li: {A_eV: 2323.8, B_per_A: 3.9129, C_eV_A6: 0.0, D_eV_A24: 3240}
  Na-Na: {A_eV: 1476.9, B_per_A: 3.4075, C_eV_A6: 0.0, D_eV_A24: 16800}
  K-K: {A_eV: 3648.0, B_per_A: 4.4207, C_eV_A6: 0.0, D_eV_A24: 16800}
  Mg-Mg: {A_eV: 19669, B_per_A: 4.0, C_eV_A6: 0.0, D_eV_A24: 16800}
  Ca-Ca: {A_eV: 21633, B_per_A: 3.2562, C_eV_A6: 0.0, D_eV_A24: 16800}
  Al-Al: {A_eV: 1799.1, B_per_A: 3.6778, C_eV_A6: 100.0, D_eV_A24: 16800}
