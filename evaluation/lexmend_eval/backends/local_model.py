"""The base of the back ends that run a transformers model in this process."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import torch
from transformers import AutoConfig, PreTrainedModel

from lexmend_eval.backends.loading import load_pretrained, load_tokenizer
from lexmend_eval.errors import BenchError, get_first_line


def resolve_dtype(dtype: str, device: str) -> str:
    """`auto` is bfloat16 where the hardware supports it natively, and float32 elsewhere."""
    if dtype != "auto":
        return dtype
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


@contextmanager
def translate_memory_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # torch's CPU allocator raises a plain RuntimeError.
        if not isinstance(error, torch.OutOfMemoryError | MemoryError) and "allocate memory" not in str(
            error
        ):
            raise
        remedy = "lower --batch-size, or use a smaller model or an openai: server"
        raise BenchError(f"out of memory: {remedy} ({get_first_line(error)[:80]})") from error


class LocalModel:
    scheme = "hf"

    def __init__(
        self,
        name: str,
        *,
        device: str = "auto",
        dtype: str = "auto",
        batch_size: int = 32,
        threads: int | None = None,
    ) -> None:
        if threads is not None:
            torch.set_num_threads(threads)
        if device == "cuda" and not torch.cuda.is_available():
            raise BenchError("--device cuda: torch finds no CUDA device")
        self._name = name
        self._device = device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
        self._dtype = resolve_dtype(dtype, self._device)
        self._batch_size = batch_size
        self._config = load_pretrained(AutoConfig, name)
        self.tokenizer = load_tokenizer(name)

    @cached_property
    def identity(self) -> str:
        """It includes the sizes and times of a directory's files, which training may overwrite."""
        identity = f"{self.scheme}:{self._name} {self._dtype}"
        stats = [path.stat() for path in sorted(Path(self._name).glob("*")) if path.is_file()]
        checksum = zlib.crc32(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]).encode())
        return f"{identity} {checksum:08x}" if stats else identity

    @cached_property
    @torch.inference_mode(False)  # weights created in inference mode are unusable outside of it
    def model(self) -> PreTrainedModel:
        """Loaded at the first cache miss."""
        with translate_memory_errors():
            return self._load_model()

    def release(self) -> None:
        vars(self).pop("model", None)

    def _load_model(self) -> PreTrainedModel:
        raise NotImplementedError

    def _load_weights(self, auto_class: Any) -> PreTrainedModel:
        """On CUDA, the layers are distributed over all GPUs, and overflow to the CPU."""
        with torch.device("meta"):
            required = (
                auto_class.from_config(self._config).num_parameters() * getattr(torch, self._dtype).itemsize
            )
        gpus = range(torch.cuda.device_count() if self._device == "cuda" else 0)
        total = psutil.virtual_memory().total + sum(torch.cuda.mem_get_info(index)[1] for index in gpus)
        if required > total:
            raise BenchError(
                f"{self._name} needs {required / 2**30:.0f} GiB in {self._dtype}, and this machine has "
                f"{total / 2**30:.0f} GiB: use a smaller model, or a server with --model openai:NAME"
            )
        options = {"device_map": "auto"} if gpus else {}
        model: PreTrainedModel = load_pretrained(auto_class, self._name, dtype=self._dtype, **options)
        return model
