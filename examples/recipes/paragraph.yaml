# Pashchenko et al., section 5, for 8 GPUs. Add --monolingual and --back-model to back-translate.
# Their sentence-level baseline is prepare --strategy segment, and train --batch-size 32.
model: google/madlad400-3b-mt

prepare:
  strategy: paragraph
  both-ways: true

train:
  epochs: 10
  batch-size: 8
  learning-rate: 0.00005
  schedule: inverse_sqrt
  warmup: 300
  seed: 42
