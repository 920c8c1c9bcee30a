import os
import subprocess
import sys


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    """With telemetry on, it writes a device id and a queue of events under the user's cache directory."""
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):  # either would switch it off for us
        environment.pop(name, None)
    code = "from lexmend_models import artifact, edit_scorer; edit_scorer.EditScorer(artifact.ASSETS)"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
