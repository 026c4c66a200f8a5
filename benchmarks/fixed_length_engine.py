"""The real vLLM engine, made to write as many tokens as the reference has.

SmolLM2 cannot translate: left alone, it would write replies of any length.
"""

import os
from pathlib import Path

from benchmarks.harness import read_documents
from docmt.actors.translator.engines.vllm import VllmEngine


class FixedLength(VllmEngine):
    def __init__(self, card, settings):
        super().__init__(card, settings)
        self.lengths = {
            segment["source"]: self.vocabulary.count(segment["reference"])
            for document in read_documents(Path(os.environ["BENCHMARK_CORPUS"]))
            for segment in document["segments"]
        }

    def sampling(self, request, room):
        length = self.lengths[request.messages[-1]["content"].rpartition("\n")[2]]
        return super().sampling(request, length) | {"min_tokens": length}
