FROM python:3.14-slim-trixie AS build
# "[local]" adds CPU torch and transformers, for --upstream local.
ARG EXTRAS=""
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/lexmend/venv/bin:$PATH LEXMEND_CACHE_DIR=/opt/lexmend/models PIP_NO_CACHE_DIR=1
WORKDIR /opt/lexmend/src
RUN python -m venv /opt/lexmend/venv
# Only the extras need torch, and PyPI's build for Linux brings gigabytes of CUDA.
RUN test -z "$EXTRAS" || pip install --no-deps --index-url "$TORCH_INDEX" torch
COPY pyproject.toml README.md LICENSE ./
COPY detector detector
COPY evaluation evaluation
COPY models models
COPY service service
RUN pip install ".$EXTRAS"
RUN lexmend prepare && chmod -R a+rX "$LEXMEND_CACHE_DIR"

FROM python:3.14-slim-trixie
COPY --from=build /opt/lexmend/venv /opt/lexmend/venv
COPY --from=build /opt/lexmend/models /opt/lexmend/models
ENV PATH=/opt/lexmend/venv/bin:$PATH LEXMEND_CACHE_DIR=/opt/lexmend/models LEXMEND_HOST=0.0.0.0 HF_HOME=/tmp/huggingface
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
EXPOSE 8080
# The empty ProxyHandler keeps the check from following HTTP_PROXY.
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request as r; e = os.environ.get; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{e('LEXMEND_ADMIN_PORT') or e('LEXMEND_PORT', 8080)}/readyz\")"]
ENTRYPOINT ["lexmend"]
CMD ["serve"]
