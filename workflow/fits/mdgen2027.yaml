# The fit that makes mdgen2027:
#   mdgen fit sciglass --config mdgen2027 -d datasets/mdgen2027-fit -o results/mdgen2027.yaml
potential: starts/mdgen2027.yaml
always: [SiO2, B2O3]

# Where glasses give an ion another coordination than its radius suggests.
coordination:
  SiO2: [4, 4]
  P2O5: [4, 4]
  Al2O3: [4, 4.3]
  ZnO: [4, 5]
  ZrO2: [6, 7]
  SnO2: [5.5, 6]
  Nb2O5: [5.5, 6]
  PbO: [4, 6]
  Bi2O3: [5, 6]
  Cs2O: [6, 10]

# The start is only a guess, and its score would take a quarter of an hour.
score_start: false

stages:
  # The common oxides. Jitter and steps shrink as the errors do.
  - free: &common [O, Si, B, P, Al, Li, Na, K, Mg, Ca]
    rounds: 5
    glasses: 60
    atoms: 700
    jitter: 0.8
    trends: true
  - {free: *common, rounds: 3, glasses: 60, atoms: 700, jitter: 0.4, trends: true}
  - {free: *common, rounds: 2, glasses: 60, atoms: 700, jitter: 0.25, trends: true}
  - {free: *common, rounds: 6, glasses: 60, atoms: 700, jitter: 0.3, trends: true}

  # Further oxides, with the common ones held.
  - free: &frequent [Sr, Ba, Zn, Pb, Ti, Zr, Ge, La, Y, Cs]
    rounds: 3
    glasses: 60
    atoms: 700
    jitter: 0.9
  - {free: *frequent, rounds: 5, glasses: 60, atoms: 700, jitter: 0.5, trends: true}
  - free: &rare [Mn, Fe, Sn, Nb, Bi, Ce, Nd, Eu, Gd, Er]
    rounds: 3
    glasses: 60
    atoms: 700
    jitter: 0.9
  - {free: *rare, rounds: 5, glasses: 60, atoms: 700, jitter: 0.5, trends: true}
