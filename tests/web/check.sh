#!/usr/bin/env bash
# Lints and type-checks the web page, and tests it in headless Chromium against a slided binary.
# On Debian, it installs what it needs.
set -euo pipefail

if (($# != 1)) || [[ ! -x $1 ]]; then
    echo "usage: $0 PATH_TO_SLIDED" >&2
    exit 2
fi
SLIDED_BIN=$(realpath "$1")
export SLIDED_BIN
cd "$(dirname "$0")"

packages=()
command -v chromium >/dev/null || packages+=(chromium)
command -v npm >/dev/null || packages+=(npm)
if ((${#packages[@]})); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi
npm install --ignore-scripts --no-audit --no-fund --loglevel=error

set -x
npm run --silent generate
npm run --silent lint
npm run --silent types
timeout 15m npm test --silent
