# The fit that makes mdgen2027. docs/fitting.md describes every key.
measurements: sciglass
potential: start.yaml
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

stages:
  - free: &common [O, Si, B, P, Al, Li, Na, K, Mg, Ca]
    rounds: 8
    glasses: 60
    atoms: 700
    jitter: 0.8
    trends: true
  - {free: *common, rounds: 4, glasses: 60, atoms: 1000, jitter: 0.5, trends: true}
