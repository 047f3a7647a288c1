#!/usr/bin/env bash
# Gradescope runs this once, to build the image. uv fetches a newer Python if the image's is too old for dbt.
set -euo pipefail
cd "$(dirname "$0")"

if ! command -v uv > /dev/null; then
  apt-get update
  apt-get install --yes python3-venv
  python3 -m venv tools
  tools/bin/pip install uv
  PATH="$PWD/tools/bin:$PATH"
fi
uv venv --no-project --python '>=3.11,<3.14' venv
uv pip install --compile-bytecode --python venv ./mediapulse-*.whl
