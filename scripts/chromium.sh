#!/usr/bin/env bash
# Runs a command with Chromium on the PATH. If there is none, it installs Debian's, which needs root.
set -euo pipefail

if ! command -v chromium >/dev/null; then
  echo "Installing Chromium. This happens once." >&2
  apt-get update -qq >&2
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >&2
fi
exec "$@"
