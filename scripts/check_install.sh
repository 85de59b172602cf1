#!/usr/bin/env bash
# Install HEAD as a wheel with the tested versions, and by git URL with the newest ones allowed.
# Each must run the demo outside the checkout, as an ordinary user with no network. Run it as root
# on Linux. PYTHON must be one that the user `nobody` can run.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

try() {
  local name=$1
  shift
  "$name/bin/pip" install --quiet "$@"
  if "$name/bin/pip" show --quiet torch 2>/dev/null; then echo "$name needs torch" && exit 1; fi
  install -d -o nobody "$name-home"
  (
    cd "$name-home"
    unshare --net setpriv --reuid nobody --clear-groups --regid "$(id -g nobody)" \
      env -i HOME="$PWD" LC_ALL=C.UTF-8 PATH="$scratch/$name/bin:/usr/bin:/bin" bash -ec '
        time windvane demo --once >report.txt
        windvane report --db windvane-demo.db -o report.html
        windvane export posts --db windvane-demo.db -o posts.xlsx
        python -c "import windvane; print(windvane.analyse([\"太好了\"])[0].sentiment)"'
    head -n 1 report.txt
  )
  echo "$name works, in $(du -sm "$name" | cut -f 1) MB"
}

git clone --quiet "$checkout" source
for name in wheel git; do "${PYTHON:-python3}" -m venv "$name"; done
wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
try wheel --constraint source/constraints.txt dist/*.whl
try git "git+file://$checkout"
echo "Newer than constraints.txt:"
diff <(wheel/bin/pip freeze) <(git/bin/pip freeze) | grep '^> .*==' || true
