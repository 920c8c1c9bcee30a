import json
import os
import re
import subprocess
import sys

from tests.support.server_process import ROOT, TIMEOUT_SECONDS


def test_health_check_ignores_http_proxy(score_service, upstream):
    [command] = re.findall(r"^HEALTHCHECK .*?CMD (.+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    variables = {"LEXMEND_PORT": str(score_service.port), "http_proxy": upstream.url, "no_proxy": ""}
    arguments = [sys.executable, *json.loads(command)[1:]]
    subprocess.run(
        arguments, env=os.environ | variables | {"NO_PROXY": ""}, check=True, timeout=TIMEOUT_SECONDS
    )
    assert upstream.count == 0
