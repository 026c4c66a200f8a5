"""Untrained checkpoints of the families of sentence-level models."""

import io
import json

import sentencepiece

from tests.samples import sentences


def tiny_sentencepiece(tags=()):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences(200)),
        model_writer=model,
        vocab_size=90,
        hard_vocab_limit=False,
        user_defined_symbols=list(tags),
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), [processor.id_to_piece(n) for n in range(len(processor))]


SIZES = {
    "d_model": 16,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_ffn_dim": 16,
    "decoder_ffn_dim": 16,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
}


def tiny_marian(folder):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    model, pieces = tiny_sentencepiece()
    tokens = [*pieces, ">>por<<", ">>pt_BR<<", ">>fra<<", "<pad>"]
    (folder / "source.spm").write_bytes(model)
    (folder / "target.spm").write_bytes(model)
    (folder / "vocab.json").write_text(json.dumps({t: n for n, t in enumerate(tokens)}))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    MarianTokenizer(*files, source_lang="en", target_lang="ROMANCE").save_pretrained(folder)
    pad = len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 2}
    MarianMTModel(
        MarianConfig(vocab_size=len(tokens), init_std=0.2, **ids, **SIZES)
    ).save_pretrained(folder)


def tiny_madlad(folder):
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    _, pieces = tiny_sentencepiece(["<2pt>", "<2zh>", "<2zh_Hant>"])
    vocab = [(token, -1.0) for token in ["<pad>", "</s>", "<unk>", *pieces[3:]]]
    T5Tokenizer(vocab=vocab, extra_ids=0).save_pretrained(folder)
    config = T5Config(
        vocab_size=len(vocab),
        d_model=16,
        d_kv=8,
        d_ff=16,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    model = T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(torch.randn(len(vocab), 16) / 4)  # its own, as in mT5
    model.save_pretrained(folder)


def tiny_nllb(folder):
    from transformers import M2M100Config, M2M100ForConditionalGeneration, NllbTokenizer

    _, pieces = tiny_sentencepiece()
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces[3:]]
    tokenizer = NllbTokenizer(vocab={token: n for n, token in enumerate(tokens)}, merges=[])
    tokenizer.save_pretrained(folder)
    M2M100ForConditionalGeneration(
        M2M100Config(vocab_size=len(tokenizer), **SIZES)
    ).save_pretrained(folder)
