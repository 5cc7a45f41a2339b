seed: 5
atoms: 120
train:
  compositions: [SiO2, 80SiO2-20Na2O, 80SiO2-20CaO, 70SiO2-20Na2O-10B2O3]
validation:
  compositions: [80SiO2-10Na2O-10CaO]
models: {folds: 2, max_iterations: 20}
