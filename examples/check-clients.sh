#!/usr/bin/env bash
# Lints the example clients, and runs them against a real daemon on loopback.
# Usage: examples/check-clients.sh PATH/TO/slided      (needs python3, node and npm)
set -euo pipefail

slided=$(realpath "${1:?give the path of the slided binary}")
cd "$(dirname "$0")/.."
work=$PWD/target/clients
mkdir -p "$work/stubs" "$work/node"

python3 -m venv "$work/venv"
export PATH=$work/venv/bin:$PATH
pip install --quiet --disable-pip-version-check -r examples/python/requirements.txt \
    ruff mypy mypy-protobuf types-grpcio types-protobuf
python -m grpc_tools.protoc -Iproto slided/v1/solver.proto \
    --{python,grpc_python}_out="$work/stubs" --{mypy,mypy_grpc}_out=quiet:"$work/stubs"
cp examples/node/package.json "$work/node"
npm install --prefix "$work/node" --no-package-lock --no-audit --no-fund --loglevel=error

ruff check --no-cache examples/python
ruff format --no-cache --check examples/python
MYPYPATH=$work/stubs mypy --strict --follow-imports=silent --cache-dir "$work/mypy" examples/python

state=$(mktemp -d)
exec 3< <(exec "$slided" serve --listen 127.0.0.1:0 --log warn \
    --data-dir "$state/data" --cache-dir "$state/cache")
daemon=$!
trap 'kill $daemon; wait $daemon; rm -r "$state"' EXIT
read -r -t 30 listening <&3
address=${listening#listening on http://}

expected='query: 10
query: unreachable
tile 5: [2, 1] -> [1, 1]
tile 8: [2, 2] -> [2, 1]
solve: OUTCOME_OPTIMAL 2
live: N moves, at least N
cancel: OUTCOME_BOUNDED STOP_CAUSE_CANCELLATION'

check() {
    # How many live solutions there are, and how long, depends on the machine.
    timeout 60 "$@" "$address" | sed -E '/^live/s/[0-9]+/N/g' | uniq | diff <(echo "$expected") -
    echo "ok: $*"
}
PYTHONPATH=$work/stubs check python examples/python/client.py
NODE_PATH=$work/node/node_modules check node examples/node/client.js
