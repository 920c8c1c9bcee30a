"""onnxruntime sessions, all set up alike."""

import os
from pathlib import Path

# onnxruntime reports to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(model: Path | bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan would be kept for every input length
    # On a busy machine a spinning thread takes the core from the one that it waits for, and doubles the time.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The fused form of Add and LayerNormalization is several times slower than the two.
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers={"SkipLayerNormFusion"}
    )
