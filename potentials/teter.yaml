# U = k q_i q_j / r + A exp(-r / rho) - C / r^6, in eV, Å and e. See docs/methods/potentials.md.
name: teter
revision: 1
citation: >-
  Teter's parameters as revised by Du and Cormack, tabulated by Hu et al., npj Comput Mater 6, 25
  (2020). Other sources are named in the file beside their pairs.
validity: >-
  Silicate and aluminosilicate melts and glasses with fixed valences. The boron rule was fitted to
  sodium borosilicates with SiO2/B2O3 up to 8, and overestimates their moduli.
validated:
  # Each upper bound is an amount that three or more glasses in SciGlass with a measured E reach.
  - mol_percent: {
      SiO2: [65, 100], B2O3: [0, 29], Al2O3: [0, 21], Li2O: [0, 33], Na2O: [0, 35], K2O: [0, 33],
      CaO: [0, 24], SrO: [0, 18], Y2O3: [0, 11], La2O3: [0, 15], ZrO2: [0, 12],
    }
    evidence: >-
      Models of the reference dataset against SciGlass. With the standard protocol, modified glasses
      are about 4% too light and 16% too soft, and silica is 30% too stiff.
cutoff_A: 8
switch_A: 1

species:
  O: {charge_e: -1.2}
  Si: {oxide: SiO2, charge_e: 2.4}
  Li: {oxide: Li2O, charge_e: 0.6, descriptor_b_prime: 25.568}
  Na: {oxide: Na2O, charge_e: 0.6}
  K: {oxide: K2O, charge_e: 0.6}
  Ca: {oxide: CaO, charge_e: 1.2}
  Sr: {oxide: SrO, charge_e: 1.2}
  Al: {oxide: Al2O3, charge_e: 1.8}
  Y: {oxide: Y2O3, charge_e: 1.8}
  La: {oxide: La2O3, charge_e: 1.8}
  Er: {oxide: Er2O3, charge_e: 1.8}
  Eu: {oxide: Eu2O3, charge_e: 1.8}
  Ce: {oxide: Ce2O3, charge_e: 1.8}
  B: {oxide: B2O3, charge_e: 1.8}
  Zr: {oxide: ZrO2, charge_e: 2.4}
  Mg: {oxide: MgO, charge_e: 1.2}
  P: {oxide: P2O5, charge_e: 3.0}
  Ti: {oxide: TiO2, charge_e: 2.4}
  Fe2+: {oxide: FeO, charge_e: 1.2}
  Fe3+: {oxide: Fe2O3, charge_e: 1.8}
  Ba: {oxide: BaO, charge_e: 1.2}
  Nd: {oxide: Nd2O3, charge_e: 1.8}

# Cations feel only the Coulomb term among themselves.
pairs:
  # Hu et al., npj Comput Mater 6, 25 (2020), Table 1
  O-O: {A_eV: 2029.2204, rho_A: 0.343645, C_eV_A6: 192.58}
  Si-O: {A_eV: 13702.905, rho_A: 0.193817, C_eV_A6: 54.681}
  Li-O: {A_eV: 41051.938, rho_A: 0.15116, C_eV_A6: 0}
  Na-O: {A_eV: 4383.7555, rho_A: 0.243838, C_eV_A6: 30.7}
  K-O: {A_eV: 20526.972, rho_A: 0.233708, C_eV_A6: 51.489}
  Ca-O: {A_eV: 7747.1834, rho_A: 0.252623, C_eV_A6: 93.109}
  Sr-O: {A_eV: 14566.637, rho_A: 0.245015, C_eV_A6: 81.773}
  Al-O: {A_eV: 12201.417, rho_A: 0.195628, C_eV_A6: 31.997}
  Y-O: {A_eV: 29526.977, rho_A: 0.211377, C_eV_A6: 50.477}
  La-O: {A_eV: 4369.39, rho_A: 0.2786, C_eV_A6: 60.28}
  Er-O: {A_eV: 58934.85, rho_A: 0.195478, C_eV_A6: 47.651}
  Eu-O: {A_eV: 5950.529, rho_A: 0.253669, C_eV_A6: 27.818}
  Ce-O: {A_eV: 11476.95, rho_A: 0.242032, C_eV_A6: 46.7604}
  B-O: {A_eV: 12362.78, rho_A: 0.171271, C_eV_A6: 28.5}
  Zr-O: {A_eV: 17943.384, rho_A: 0.226627, C_eV_A6: 127.65}
  # Teter, unpublished, as cited by amorphouspy 0.8.1
  Mg-O: {A_eV: 7063.4907, rho_A: 0.2109, C_eV_A6: 19.21}
  Ti-O: {A_eV: 23707.909, rho_A: 0.18558, C_eV_A6: 14.513}
  Ba-O: {A_eV: 8636.0, rho_A: 0.2751, C_eV_A6: 122.9}
  # Kalahe et al., Chem Mater 37, 8595 (2025), as cited by amorphouspy 0.8.1
  P-O: {A_eV: 26655.472, rho_A: 0.181968, C_eV_A6: 86.856}
  Fe2+-O: {A_eV: 11777.0703, rho_A: 0.207132, C_eV_A6: 21.642}
  Fe3+-O: {A_eV: 19952.29, rho_A: 0.182538, C_eV_A6: 4.6583}
  Nd-O: {A_eV: 6207.7229, rho_A: 0.25741, C_eV_A6: 40.165}

# Replaces A of B-O in each simulation; descriptors keep the value above.
# Deng and Du, J Am Ceram Soc 102, 2482 (2019), as cited by amorphouspy 0.8.1
boron_rule: {A1_eV: 11900, A2_eV: 12525, t1_eV: 4350, t2_eV: 85}
