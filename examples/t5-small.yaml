# The smallest model that translates: English to German, French and Romanian, on any CPU.
model: google-t5/t5-small
