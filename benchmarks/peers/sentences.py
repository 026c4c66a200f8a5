"""t5-small by script: CORPUS ctranslate2 ONE_WORKER BATCH_TOKENS, or CORPUS transformers ORDER"""

import json
import os
import sys
import time
from pathlib import Path

from benchmarks.harness import read_documents
from benchmarks.sentences import MODEL


def with_ctranslate2(one_worker, batch_tokens):
    """It gets docmt's converted model and its choice of kernels, and neither checks nor saves."""
    from docmt.actors import hub
    from docmt.actors.translator.engines.conversion import converted
    from docmt.actors.translator.engines.ctranslate2 import allow_avx512
    from docmt.actors.translator.models import lookup
    from docmt.schemas.settings.translation import Settings

    allow_avx512()
    import ctranslate2
    from tokenizers import Tokenizer

    cores = len(os.sched_getaffinity(0))
    workers = 1 if int(one_worker) else cores
    model = ctranslate2.Translator(
        str(converted(lookup.describe(Settings(), MODEL, []))),
        compute_type="int8",
        inter_threads=workers,
        intra_threads=cores // workers,
    )
    tokenizer = Tokenizer.from_file(str(hub.fetch(MODEL, None, "tokenizer.json")))

    def translate(prompts):
        tokens = [encoding.tokens for encoding in tokenizer.encode_batch(prompts)]
        results = model.translate_batch(
            tokens, beam_size=1, batch_type="tokens", max_batch_size=int(batch_tokens)
        )
        ids = [[tokenizer.token_to_id(token) for token in r.hypotheses[0]] for r in results]
        return tokenizer.decode_batch(ids)

    return translate


def with_transformers(order):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def translate(prompts):
        prompts = prompts[::3] if order == "in order" else sorted(prompts[::3], key=len)
        translations = []
        for start in range(0, len(prompts), 32):
            batch = tokenizer(prompts[start : start + 32], padding=True, return_tensors="pt")
            ids = model.generate(**batch, max_new_tokens=256, num_beams=1)
            translations += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return translations

    return translate


corpus, library, *options = sys.argv[1:]
translate = {"ctranslate2": with_ctranslate2, "transformers": with_transformers}[library](*options)
began = time.perf_counter()
sources = [s["source"] for d in read_documents(Path(corpus)) for s in d["segments"]]
translations = translate([f"translate English to German: {source}" for source in sources])
print(json.dumps({"work": time.perf_counter() - began, "translations": translations}))
