#!/usr/bin/env bash
# Runs a command with PostgreSQL's programs on PATH, from Debian's package. It starts no server.
# Usage: scripts/postgres.sh COMMAND [ARGUMENT...]
set -euo pipefail
shopt -s nullglob

if ! command -v initdb >/dev/null; then
  if [ ! -d /usr/lib/postgresql ]; then apt-get update -qq && apt-get install -y -qq postgresql >&2; fi
  for directory in /usr/lib/postgresql/*/bin; do PATH=$directory:$PATH; done
fi
exec "$@"
