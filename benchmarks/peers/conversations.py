"""Source-primed translation on bare vLLM, with docmt's wording: CORPUS ENGINE_ARGS MODE

`serial` sends one request at a time, `flood` has every document in flight, and `size` only counts
the tokens that the finished conversations hold.
"""

import asyncio
import json
import os
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

from transformers import AutoTokenizer

from benchmarks.harness import read_documents
from docmt.actors.translator.engines.vllm import ENVIRONMENT
from docmt.schemas.settings.prompts import Template
from tests.vllm.cpu_build import MODEL

tokenizer = AutoTokenizer.from_pretrained(MODEL)


def encode(messages):
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]


async def converse(document, generate):
    template, languages = Template(), {"source_lang": "English", "target_lang": "German"}
    whole = "\n\n".join(segment["source"] for segment in document["segments"])
    primer = template.document.format(text=whole) + "\n\n"
    messages = [{"role": "system", "content": template.system.format(**languages)}]
    for segment in document["segments"]:
        ask = primer + template.user.format(text=segment["source"], **languages)
        messages.append({"role": "user", "content": ask})
        messages.append({"role": "assistant", "content": await generate(messages, segment)})
        primer = ""
    return messages


async def size(documents):
    async def reference(messages, segment):
        return segment["reference"]

    return {"tokens": sum([len(encode(await converse(d, reference))) for d in documents])}


async def translate(documents, arguments, mode):
    os.environ.update(ENVIRONMENT)
    from vllm import AsyncEngineArgs, SamplingParams
    from vllm.inputs import tokens_input
    from vllm.sampling_params import RequestOutputKind
    from vllm.v1.engine.async_llm import AsyncLLM

    fixed = {"max_model_len": 4096, "generation_config": "vllm", "disable_log_stats": True}
    engine = AsyncLLM.from_engine_args(AsyncEngineArgs(MODEL, **fixed, **arguments))
    usage, ids = Counter(), map(str, count())

    async def generate(messages, segment):
        prompt, length = encode(messages), len(tokenizer.encode(segment["reference"]))
        params = SamplingParams(
            temperature=0,
            min_tokens=length,
            max_tokens=length,
            output_kind=RequestOutputKind.FINAL_ONLY,
        )
        async for output in engine.generate(tokens_input(prompt), params, next(ids)):
            usage.update(
                prompt_tokens=len(prompt),
                cached_tokens=output.num_cached_tokens,
                output_tokens=len(output.outputs[0].token_ids),
            )
        return output.outputs[0].text

    began = time.perf_counter()
    if mode == "serial":
        for document in documents:
            await converse(document, generate)
    else:
        await asyncio.gather(*(converse(document, generate) for document in documents))
    work = time.perf_counter() - began
    engine.shutdown()
    return {"work": work, "usage": usage}


if __name__ == "__main__":
    corpus, arguments, mode = sys.argv[1:]
    documents = read_documents(Path(corpus))
    job = size(documents) if mode == "size" else translate(documents, json.loads(arguments), mode)
    print(json.dumps(asyncio.run(job)))
