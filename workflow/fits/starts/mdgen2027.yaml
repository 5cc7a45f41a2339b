# Where the fit of mdgen2027 starts. It is a guess, and not a potential to simulate with.
# Charges and Morse terms are near those of SHIK, with more attraction between oxygens to hold
# borate melts together. Phosphorus is silicon, scaled to its valence and its bond length.
name: mdgen2027
protocol: mdgen2027
cutoff_A: 5.5
switch_A: 1

species:
  O: {charge_e: neutral}
  Si: {oxide: SiO2, charge_e: 1.7755}
  B: {oxide: B2O3, charge_e: 1.52}
  P: {oxide: P2O5, charge_e: 2.25}
  Al: {oxide: Al2O3, charge_e: 1.55}
  Li: {oxide: Li2O, charge_e: 0.5727}
  Na: {oxide: Na2O, charge_e: 0.6018}
  K: {oxide: K2O, charge_e: 0.6849}
  Mg: {oxide: MgO, charge_e: 1.085}
  Ca: {oxide: CaO, charge_e: 1.25}

pairs:
  O-O: {D_eV: 0.011, a_per_A: 1.5, r0_A: 3.92, C_eV_A12: 20}
  Si-O: {D_eV: 1.77, a_per_A: 2.339, r0_A: 1.692, C_eV_A12: 1}
  B-O: {D_eV: 1.45, a_per_A: 2.55, r0_A: 1.485, C_eV_A12: 0.3}
  P-O: {D_eV: 2.35, a_per_A: 2.46, r0_A: 1.6, C_eV_A12: 0.6}
  Al-O: {D_eV: 0.488, a_per_A: 2.529, r0_A: 1.945, C_eV_A12: 1}
  Li-O: {D_eV: 0.276, a_per_A: 2.339, r0_A: 1.946, C_eV_A12: 1}
  Na-O: {D_eV: 0.128, a_per_A: 2.5, r0_A: 2.4, C_eV_A12: 5}
  K-O: {D_eV: 0.129, a_per_A: 2.349, r0_A: 2.865, C_eV_A12: 5}
  Mg-O: {D_eV: 0.482, a_per_A: 2.756, r0_A: 2.098, C_eV_A12: 1}
  Ca-O: {D_eV: 0.0697, a_per_A: 2.617, r0_A: 2.59, C_eV_A12: 5}
  # A soft repulsion between network formers sets the angle at the oxygen that bridges them.
  Si-Si: {A_eV: 20, rho_A: 0.45, C_eV_A6: 0}
  Al-Si: {A_eV: 20, rho_A: 0.45, C_eV_A6: 0}
  Al-Al: {A_eV: 20, rho_A: 0.45, C_eV_A6: 0}
  B-Si: {A_eV: 7, rho_A: 0.45, C_eV_A6: 0}
  Al-B: {A_eV: 10, rho_A: 0.45, C_eV_A6: 0}
  B-B: {A_eV: 3, rho_A: 0.45, C_eV_A6: 0}
  P-Si: {A_eV: 15, rho_A: 0.45, C_eV_A6: 0}
  Al-P: {A_eV: 15, rho_A: 0.45, C_eV_A6: 0}
  B-P: {A_eV: 10, rho_A: 0.45, C_eV_A6: 0}
  P-P: {A_eV: 5, rho_A: 0.45, C_eV_A6: 0}
