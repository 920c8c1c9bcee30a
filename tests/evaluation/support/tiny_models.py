"""Real architectures with seeded weights, small enough to run in milliseconds."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from lexmend_eval.tasks.registry import load_task

CHAT_TEMPLATE = "{% for turn in messages %}<{{ turn.role }}>{{ turn.content | trim }}<end>{% endfor %}<bot>"
_DECODER = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,  # large enough for the output to depend on the whole prompt
}
FAMILIES = {
    "llama": (hf.LlamaConfig, _DECODER),
    "mistral": (hf.MistralConfig, _DECODER | {"sliding_window": 8}),
    "gemma2": (
        hf.Gemma2Config,
        _DECODER | {"sliding_window": 8, "attn_logit_softcapping": 0.5, "tie_word_embeddings": False},
    ),
    "qwen2": (hf.Qwen2Config, _DECODER),
    "qwen3.5": (
        hf.Qwen3_5TextConfig,
        _DECODER
        | {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 2}
        | {"linear_num_value_heads": 2, "linear_key_head_dim": 8, "linear_value_head_dim": 8},
    ),
    "gpt2": (hf.GPT2Config, {"n_embd": 32, "n_layer": 2, "n_head": 4, "initializer_range": 0.3}),
    "t5": (
        hf.T5Config,
        {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
        | {"decoder_start_token_id": 0, "initializer_factor": 3.0},
    ),
}
DECODERS = [family for family in FAMILIES if family != "t5"]
UNSUPPORTED = {
    "gpt-oss": (
        hf.GptOssConfig,
        _DECODER | {"num_local_experts": 2, "num_experts_per_tok": 1},
    ),  # learnt sinks
    "mamba": (hf.MambaConfig, {"hidden_size": 16, "num_hidden_layers": 1, "state_size": 4}),
}


def save_tiny_model(family, directory):
    tokenizer = _train_tokenizer()
    if family not in {"gpt2", "t5"}:
        tokenizer.chat_template = CHAT_TEMPLATE
    config_class, sizes = (FAMILIES | UNSUPPORTED)[family]
    config = config_class(vocab_size=len(tokenizer), pad_token_id=0, bos_token_id=0, eos_token_id=1, **sizes)
    torch.manual_seed(0)
    model_class = hf.AutoModelForSeq2SeqLM if family == "t5" else hf.AutoModelForCausalLM
    model_class.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


def _train_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=900,
        special_tokens=["<pad>", "<end>", "<user>", "<bot>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator((item.text for item in load_task("sample").items), trainer)
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<end>")
