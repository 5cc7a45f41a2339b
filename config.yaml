# The default campaign: learn Na2O-CaO-Al2O3-SiO2 from its binaries and ternaries, and predict
# glasses with all four oxides. It is sized for minutes on two cores. For results to publish, use
# `protocol: standard` and about 2,100 atoms. docs/reference/campaigns.md describes every key.
seed: 1
atoms: 1700  # a larger box cuts the scatter more than slower cooling does
potential: teter
protocol: quick

train:
  grids:
    - systems: [Na2O-CaO-SiO2, Na2O-Al2O3-SiO2, CaO-Al2O3-SiO2]
      step_mol_percent: 8.75  # four steps to 35 mol%, the binaries included

validation:
  replicas: 2  # or the scores would measure the scatter of the labels more than the models
  random:
    - {oxides: 4, count: 24}
