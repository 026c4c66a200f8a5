"""A plain script that fine-tunes with transformers: EXAMPLES MODEL FOLDER BATCH EPOCHS ORDER."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

examples, name, folder, batch, epochs, order = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSeq2SeqLM.from_pretrained(name)
rows = map(json.loads, Path(examples).read_bytes().splitlines())
arguments = Seq2SeqTrainingArguments(
    folder,
    per_device_train_batch_size=int(batch),
    num_train_epochs=float(epochs),
    learning_rate=3e-4,
    train_sampling_strategy=order,
    save_strategy="no",
    bf16=torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16", False),
    disable_tqdm=True,
)
trainer = Seq2SeqTrainer(
    model,
    arguments,
    DataCollatorForSeq2Seq(tokenizer, model),
    [dict(tokenizer(row["input"], text_target=row["target"])) for row in rows],
)
began = time.perf_counter()
trainer.train()
seconds = time.perf_counter() - began
trainer.save_model()
print(json.dumps({"seconds": seconds, "steps": trainer.state.global_step}))
