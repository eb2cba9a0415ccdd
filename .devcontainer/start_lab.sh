#!/usr/bin/env bash
# Opens lesson 00 in JupyterLab each time an editor attaches to the container.
set -euo pipefail
cd "$(dirname "$0")/.."
port=${JUPYTER_PORT:-8888}

# After the editor's page is reloaded, the server is still running: print its address and token.
if .venv/bin/jupyter server list 2>/dev/null | grep ":$port/"; then
  exit
fi

# The browser is outside the container, so it cannot open Jupyter's redirect file.
options=("--port=$port" --port-retries=0 --ServerApp.use_redirect_file=False)
if [ -n "${CODESPACE_NAME:-}" ]; then
  # The browser reaches the server through this host alone. The token is still required.
  host="$CODESPACE_NAME-$port.$GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN"
  options+=(
    "--ServerApp.allow_origin=https://$host"
    --ServerApp.local_hostnames=localhost
    "--ServerApp.local_hostnames=$host"
  )
fi
exec python start.py "${options[@]}" "$@"
