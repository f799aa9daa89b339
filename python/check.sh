#!/usr/bin/env bash
# Builds the wheel, installs it outside the checkout, and lints, type-checks and tests it there.
# Usage: python/check.sh [PYTEST ARGUMENTS]
set -euo pipefail

package=$(dirname "$(realpath "$0")")
benchmark=$package/../benches/python_rate.py
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/venv"
export PATH=$work/venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1
pip install --quiet 'maturin>=1.9,<2' mypy numpy pytest pytest-timeout ruff

# Dev-dependencies turn on more features of shared crates, so a plain build would compile most of
# them again after `cargo test`. Naming a test as well gives the features that `cargo test` has.
# maturin packs the last executable that Cargo reports, so it must not hear of the test.
cat >"$work/cargo" <<'END'
#!/usr/bin/env bash
set -o pipefail
unset CARGO
[[ $1 == rustc ]] || exec cargo "$@"
cargo "$@" --test cli | grep -vF '"kind":["test"]'
END
chmod +x "$work/cargo"
(cd "$package" && CARGO=$work/cargo maturin build --profile dev --compatibility linux --out "$work")
pip install --quiet --no-index "$work"/slided-*.whl

cd "$work"
ruff check --no-cache --config "$package/pyproject.toml" "$package" "$benchmark"
ruff format --no-cache --config "$package/pyproject.toml" --check "$package" "$benchmark"
mypy --strict "$package/src"
# This sees the installed package, as a user's code does.
mypy --strict "$benchmark"
pytest -p no:cacheprovider "$package/tests" "$@"
