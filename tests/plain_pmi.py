"""Peng et al.'s equation as it is written: one forward pass for each pair of sentences."""

from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


class PlainPmi:
    def __init__(self, name, dtype=torch.float32):
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        self.alone = cache(lambda sentence: self.mean_log_probability(sentence, ""))

    def tokens(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    @torch.inference_mode()
    def mean_log_probability(self, sentence, context):
        before = [self.tokenizer.bos_token_id, *self.tokens(context), *self.tokens("\n")]
        own = self.tokens(sentence)
        logits = self.model(torch.tensor([before + own]), use_cache=False).logits[0]
        predicting = logits[len(before) - 1 : -1].float().log_softmax(-1)
        return predicting[range(len(own)), own].mean().item()

    def pmi(self, sentence, context):
        return self.mean_log_probability(sentence, context) - self.alone(sentence)
