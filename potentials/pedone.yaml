# U = k q_i q_j / r + D ((1 - exp(-a (r - r0)))^2 - 1) + C / r^12, in eV, Å and e.
# See docs/methods/potentials.md.
name: pedone
revision: 1
citation: >-
  Pedone, Malavasi, Menziani, Cormack and Segre, J Phys Chem B 110, 11780 (2006), as cited by
  amorphouspy 0.8.1 and lammps-tablegen 0.3.3
validity: >-
  Oxides, silicates and silica-based glasses with fixed valences. It has no boron.
validated:
  # The papers claim more. This is all that mdgen has compared with measurements.
  - mol_percent: {SiO2: [75, 100], Na2O: [0, 15], CaO: [0, 10]}
    evidence: >-
      Two glasses only, silica and 75SiO2-15Na2O-10CaO, against SciGlass. With the standard protocol,
      silica is 9% too dense and 20% too stiff, and soda-lime is 26% too soft.
# The fade is centred on 5.5 Å, where amorphouspy cuts this term off in glasses.
cutoff_A: 6
switch_A: 1

species:
  O: {charge_e: -1.2}
  Si: {oxide: SiO2, charge_e: 2.4}
  Li: {oxide: Li2O, charge_e: 0.6}
  Na: {oxide: Na2O, charge_e: 0.6}
  K: {oxide: K2O, charge_e: 0.6}
  Be: {oxide: BeO, charge_e: 1.2}
  Mg: {oxide: MgO, charge_e: 1.2}
  Ca: {oxide: CaO, charge_e: 1.2}
  Sr: {oxide: SrO, charge_e: 1.2}
  Ba: {oxide: BaO, charge_e: 1.2}
  Sc: {oxide: Sc2O3, charge_e: 1.8}
  Ti: {oxide: TiO2, charge_e: 2.4}
  Zr: {oxide: ZrO2, charge_e: 2.4}
  Cr: {oxide: Cr2O3, charge_e: 1.8}
  Mn: {oxide: MnO, charge_e: 1.2}
  Fe2+: {oxide: FeO, charge_e: 1.2}
  Fe3+: {oxide: Fe2O3, charge_e: 1.8}
  Co: {oxide: CoO, charge_e: 1.2}
  Ni: {oxide: NiO, charge_e: 1.2}
  Cu: {oxide: Cu2O, charge_e: 0.6}
  Ag: {oxide: Ag2O, charge_e: 0.6}
  Zn: {oxide: ZnO, charge_e: 1.2}
  Al: {oxide: Al2O3, charge_e: 1.8}
  Ge: {oxide: GeO2, charge_e: 2.4}
  Sn: {oxide: SnO2, charge_e: 2.4}
  P: {oxide: P2O5, charge_e: 3.0}
  Nd: {oxide: Nd2O3, charge_e: 1.8}
  Gd: {oxide: Gd2O3, charge_e: 1.8}
  Er: {oxide: Er2O3, charge_e: 1.8}

# Cations feel only the Coulomb term among themselves.
pairs:
  O-O: {D_eV: 0.042395, a_per_A: 1.379316, r0_A: 3.618701, C_eV_A12: 22.0}
  Si-O: {D_eV: 0.340554, a_per_A: 2.006700, r0_A: 2.100000, C_eV_A12: 1.0}
  Li-O: {D_eV: 0.001114, a_per_A: 3.429506, r0_A: 2.681360, C_eV_A12: 1.0}
  Na-O: {D_eV: 0.023363, a_per_A: 1.763867, r0_A: 3.006315, C_eV_A12: 5.0}
  K-O: {D_eV: 0.011612, a_per_A: 2.062605, r0_A: 3.305308, C_eV_A12: 5.0}
  Be-O: {D_eV: 0.239919, a_per_A: 2.527420, r0_A: 1.815405, C_eV_A12: 1.0}
  Mg-O: {D_eV: 0.038908, a_per_A: 2.281000, r0_A: 2.586153, C_eV_A12: 5.0}
  Ca-O: {D_eV: 0.030211, a_per_A: 2.241334, r0_A: 2.923245, C_eV_A12: 5.0}
  Sr-O: {D_eV: 0.019623, a_per_A: 1.886000, r0_A: 3.328330, C_eV_A12: 3.0}
  Ba-O: {D_eV: 0.065011, a_per_A: 1.547596, r0_A: 3.393410, C_eV_A12: 5.0}
  Sc-O: {D_eV: 0.000333, a_per_A: 3.144445, r0_A: 3.200000, C_eV_A12: 2.6}
  Ti-O: {D_eV: 0.024235, a_per_A: 2.254703, r0_A: 2.708943, C_eV_A12: 1.0}
  Zr-O: {D_eV: 0.206237, a_per_A: 2.479675, r0_A: 2.436997, C_eV_A12: 1.0}
  Cr-O: {D_eV: 0.399561, a_per_A: 1.785079, r0_A: 2.340810, C_eV_A12: 1.0}
  Mn-O: {D_eV: 0.029658, a_per_A: 1.997543, r0_A: 2.852075, C_eV_A12: 3.0}
  Fe2+-O: {D_eV: 0.078171, a_per_A: 1.822638, r0_A: 2.658163, C_eV_A12: 2.0}
  Fe3+-O: {D_eV: 0.418981, a_per_A: 1.620376, r0_A: 2.382183, C_eV_A12: 2.0}
  Co-O: {D_eV: 0.012958, a_per_A: 2.361272, r0_A: 2.756282, C_eV_A12: 3.0}
  Ni-O: {D_eV: 0.029356, a_per_A: 2.679137, r0_A: 2.500754, C_eV_A12: 3.0}
  Cu-O: {D_eV: 0.090720, a_per_A: 3.802168, r0_A: 2.055405, C_eV_A12: 1.0}
  Ag-O: {D_eV: 0.088423, a_per_A: 3.439162, r0_A: 2.265956, C_eV_A12: 1.0}
  Zn-O: {D_eV: 0.001221, a_per_A: 3.150679, r0_A: 2.851850, C_eV_A12: 1.0}
  Al-O: {D_eV: 0.361581, a_per_A: 1.900442, r0_A: 2.164818, C_eV_A12: 0.9}
  Ge-O: {D_eV: 0.158118, a_per_A: 2.294230, r0_A: 2.261313, C_eV_A12: 5.0}
  Sn-O: {D_eV: 0.079400, a_per_A: 2.156770, r0_A: 2.633076, C_eV_A12: 3.0}
  P-O: {D_eV: 0.831326, a_per_A: 2.585833, r0_A: 1.800790, C_eV_A12: 1.0}
  Nd-O: {D_eV: 0.014580, a_per_A: 1.825100, r0_A: 3.398717, C_eV_A12: 3.0}
  Gd-O: {D_eV: 0.000132, a_per_A: 2.013000, r0_A: 4.351589, C_eV_A12: 3.0}
  Er-O: {D_eV: 0.040448, a_per_A: 2.294078, r0_A: 2.837722, C_eV_A12: 3.0}
