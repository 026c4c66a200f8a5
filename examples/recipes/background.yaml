# Alsuhaibani et al.'s best model, number 11 of table V: summaries and section titles.
# The paper names no schedule, so the rate falls linearly.
model: google/mt5-small

prepare:
  background: summary
  context-length: 400

train:
  epochs: 15
  batch-size: 8
  learning-rate: 0.001
  warmup: 0.06
  seed: 2023
