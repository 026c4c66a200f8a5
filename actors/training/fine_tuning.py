"""One worker's part in fine-tuning, by transformers' trainer. Any others are found by torch."""

import json
import shutil
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from transformers import AutoModelForSeq2SeqLM, Trainer, TrainerCallback, TrainingArguments

from docmt.actors import hub
from docmt.actors.hardware import placed
from docmt.actors.training.batching import Collator, Examples, Order
from docmt.actors.training.growth import Growth, write_tokenizer
from docmt.actors.training.job import Job, read_examples
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.schemas.form import ENTRY

_MOST_VALIDATED = 1000  # examples, spread over the dev set
_LOG_EVERY = 10  # steps


def fine_tune(job: Job) -> None:
    """Goes on from the last whole checkpoint, and leaves the model in the job's folder."""
    card = job.card
    assert card.form
    arguments = _arguments(job)
    transformers.set_seed(job.settings.seed)
    model = AutoModelForSeq2SeqLM.from_pretrained(
        card.name, revision=hub.hub_revision(card.name, card.revision), dtype=torch.float32
    )
    for name, weight in model.named_parameters():  # Marian's positions are loaded as trainable
        weight.requires_grad_(name not in (model._keys_to_ignore_on_save or ()))
    with TemporaryDirectory(prefix="docmt-") as scratch:
        ids = write_tokenizer(card, job.new_characters, Path(scratch))
        growth = Growth(model, ids, job.new_characters)
        vocabulary = SentenceVocabulary(replace(card, name=scratch))
        dev = read_examples(job.data, "dev")
        dev = dev.take(list(range(0, len(dev), len(dev) // _MOST_VALIDATED + 1))) if dev else dev
        trainer = _Trainer(
            model,
            arguments,
            Collator(vocabulary, ids, card.form, model.config),
            train_dataset=Examples(read_examples(job.data, "train")),
            eval_dataset=Examples(dev.sort_by("tokens")),
            callbacks=[growth, _Records(job, validates=bool(dev))],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train(resume_from_checkpoint=job.last_checkpoint())
        if trainer.is_world_process_zero():
            _deliver(trainer.model, Path(scratch), job)


def _arguments(job: Job) -> TrainingArguments:
    settings = job.settings
    device, dtype = placed(job.on_gpu, "auto")
    usual = {
        "num_train_epochs": settings.epochs,
        "max_steps": settings.steps or -1,
        "per_device_train_batch_size": settings.batch_size,
        "per_device_eval_batch_size": settings.batch_size,
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": settings.schedule,
        "warmup_steps": int(settings.warmup) if settings.warmup >= 1 else settings.warmup,
        "seed": settings.seed,
        "bf16": dtype == torch.bfloat16,
        "logging_steps": _LOG_EVERY,
        "logging_nan_inf_filter": False,
        "ddp_find_unused_parameters": False,
        "dataloader_pin_memory": device == "cuda",
        "use_cpu": device == "cpu",
        "save_steps": settings.checkpoint_steps,
        "save_total_limit": 2,  # the newer may be half written
        "prediction_loss_only": True,
        "remove_unused_columns": False,
        "disable_tqdm": True,
    }
    return TrainingArguments(str(job.checkpoints), **usual | settings.trainer_args)


class _Trainer(Trainer):  # type: ignore[misc]
    def _get_train_sampler(self, train_dataset: Any = None) -> Order:
        batch = self.args.train_batch_size * self.args.world_size
        return Order(self.train_dataset.table["tokens"], batch, self.args.seed)


class _Records(TrainerCallback):  # type: ignore[misc]
    """Validates at each checkpoint, marks it as whole, and keeps the log."""

    def __init__(self, job: Job, validates: bool) -> None:
        self._job, self._validates = job, validates

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._began = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        last = state.global_step >= state.max_steps
        control.should_evaluate = self._validates and (control.should_save or last)
        control.should_log |= last
        control.should_save &= not last  # the model itself is about to be saved

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.world_size > 1:
            torch.distributed.barrier()
        if state.is_world_process_zero:
            self._job.mark_whole(state.global_step)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        losses = {"loss": logs.get("loss"), "dev_loss": logs.get("eval_loss")}
        if state.is_world_process_zero and (
            found := {n: v for n, v in losses.items() if v is not None}
        ):
            where = {
                "steps": state.global_step,
                "of": state.max_steps,
                "epochs": round(state.epoch, 3),
            }
            seconds = round(time.monotonic() - self._began, 2)
            with self._job.log.open("a") as file:
                file.write(json.dumps(where | found | {"seconds": seconds}) + "\n")


def _deliver(model: Any, tokenizer: Path, job: Job) -> None:
    """config.json comes last, so a folder that has one is whole."""
    assert job.card.form
    if not all(torch.isfinite(weight).all() for weight in model.parameters()):
        raise ValueError("the weights have become infinite; lower --learning-rate")
    setattr(model.config, ENTRY, job.card.form.model_dump(mode="json"))
    model.config.use_cache = True  # the trainer turns it off
    whole = job.checkpoints / "model"
    model.save_pretrained(whole)
    shutil.copytree(tokenizer, whole, dirs_exist_ok=True)
    for file in sorted(whole.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(job.folder / file.name)
