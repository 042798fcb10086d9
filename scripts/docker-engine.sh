#!/usr/bin/env bash
# Runs a command against a private Docker engine, unpacked from Debian's packages.
# The engine has no bridge and no registry, and is gone when the command ends.
# Usage (as root): scripts/docker-engine.sh COMMAND [ARGUMENT...]
set -euo pipefail

cache=${PAWL_ENGINE_CACHE:-/var/tmp/pawl-engine}
# Socket paths are limited to about 100 bytes, so the run directory stays short.
run=$(mktemp -d /var/tmp/pawl-d.XXXX)
cgroup=$(basename "$run")
export PAWL_TEST_IMAGE=pawl-test/base:1 PAWL_TEST_ENGINE_PID=$run/docker.pid

unpack_packages() {
  [ -x "$cache/packages/usr/sbin/dockerd" ] && return
  mkdir -p "$cache/debs"
  apt-get update -qq
  (cd "$cache/debs" && apt-get download -qq docker.io containerd runc tini debootstrap)
  for package in "$cache"/debs/*.deb; do dpkg -x "$package" "$cache/packages"; done
}

build_root_filesystem() {
  [ -f "$cache/rootfs.tar" ] && return
  rm -rf "$cache/rootfs"
  DEBOOTSTRAP_DIR=$cache/packages/usr/share/debootstrap unshare -m debootstrap \
    --variant=minbase --include=python3,procps bookworm "$cache/rootfs" >"$cache/debootstrap.log"
  tar -C "$cache/rootfs" --exclude=./var/cache/apt --exclude=./var/lib/apt/lists \
    -cf "$cache/rootfs.partial" .
  mv "$cache/rootfs.partial" "$cache/rootfs.tar"
  rm -rf "$cache/rootfs"
}

wait_for() {
  for _ in $(seq 150); do "$@" >/dev/null 2>&1 && return; sleep 0.2; done
  echo "Timed out waiting for: $*" >&2
  tail -n 20 "$run"/*.log >&2
  return 1
}

start_engine() {
  cat >"$run/containerd.toml" <<TOML
version = 2
root = "$run/containerd-root"
state = "$run/containerd-state"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
[grpc]
address = "$run/containerd.sock"
TOML
  echo "{\"deprecated-key-path\":\"$run/key.json\"}" >"$run/daemon.json"
  containerd --config "$run/containerd.toml" >"$run/containerd.log" 2>&1 </dev/null &
  containerd_pid=$!
  wait_for test -S "$run/containerd.sock"
  # An engine that the command stops comes back, as it would under a service manager.
  while [ ! -e "$run/stopping" ]; do
    dockerd --config-file "$run/daemon.json" -H "$DOCKER_HOST" --containerd "$run/containerd.sock" \
      --data-root "$run/data" --exec-root "$run/exec" --pidfile "$PAWL_TEST_ENGINE_PID" \
      --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
      --cgroup-parent="$cgroup" || sleep 1
  done >"$run/dockerd.log" 2>&1 </dev/null &
  keeper_pid=$!
  wait_for docker info
}

stop_engine() {
  if [ -n "${keeper_pid:-}" ]; then
    touch "$run/stopping"
    docker ps -aq | xargs -r docker rm -f >/dev/null || true
    kill "$(cat "$PAWL_TEST_ENGINE_PID")" && wait "$keeper_pid" || true
  fi
  if [ -n "${containerd_pid:-}" ]; then kill "$containerd_pid" && wait "$containerd_pid" || true; fi
  find /sys/fs/cgroup -depth -type d -path "*/$cgroup*" -delete 2>/dev/null || true
  findmnt -rn -o TARGET | grep "^$run/" | sort -r | xargs -r -n1 umount || true
  rm -rf "$run"
}

trap stop_engine EXIT
export PATH=$cache/packages/usr/bin:$cache/packages/usr/sbin:$PATH
export DOCKER_HOST=unix://$run/docker.sock DOCKER_CONFIG=$run/cli
unpack_packages
build_root_filesystem
start_engine
docker import "$cache/rootfs.tar" "$PAWL_TEST_IMAGE" >/dev/null
"$@"
