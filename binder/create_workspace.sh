#!/usr/bin/env bash
# Binder starts JupyterLab with its own command, so what `mlcourse lab` would pass is saved here.
set -euo pipefail
workspace="$HOME/ml-from-scratch"

mlcourse lab "$workspace" --copy-only
mkdir -p "$HOME/.jupyter"
echo "{\"ServerApp\": {\"root_dir\": \"$workspace\"}}" >"$HOME/.jupyter/jupyter_server_config.json"
# Binder chooses the first URL, so lesson 00 is opened by JupyterLab's saved window layout.
jupyter lab workspaces import "$(dirname "$0")/layout.json"
