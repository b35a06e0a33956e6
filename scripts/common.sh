# What the scripts share. Source it: it moves to the root of the repository.

cd "$(dirname "$0")/.."

fail() {
    echo "$*" >&2
    exit 1
}

make_venv() {
    [ -x .venv/bin/pip ] && return
    "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Python 3.11 or newer is needed. Set PYTHON to one, as in PYTHON=python3.12 $0"
    "${PYTHON:-python3}" -m venv .venv
}

# Install the package and one dependency group into .venv, unless pyproject.toml is as it was last time.
install_python_group() {
    stamp=".venv/installed-$1.toml"
    cmp -s pyproject.toml "$stamp" && return
    make_venv
    echo "Installing the Python packages of the $1 group into .venv"
    # Dependency groups arrived in pip 25.1.
    .venv/bin/python -m pip install -qq "pip>=25.1"
    .venv/bin/python -m pip install -qq --editable . --group "$1"
    cp pyproject.toml "$stamp"
}

install_node_packages() {
    stamp=node_modules/.installed-lock.json
    command -v npm >/dev/null || fail "Node 20 or newer is needed, with npm."
    cmp -s package-lock.json "$stamp" && return
    echo "Installing the npm packages into node_modules"
    npm ci --no-audit --no-fund --loglevel=error
    cp package-lock.json "$stamp"
}

# Each argument is program:package. Installs Debian's package for each program that is not on PATH.
install_programs() {
    # Debian keeps nginx in /usr/sbin, which only root has on PATH.
    export PATH="$PATH:/usr/sbin"
    missing=
    for pair; do
        command -v "${pair%:*}" >/dev/null || missing="$missing ${pair#*:}"
    done
    [ -n "$missing" ] || return 0
    command -v apt-get >/dev/null || fail "Install these with your system's package manager, then run $0 again:$missing"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "As root, run: apt-get install$missing"
        as_root=sudo
    fi
    echo "Installing Debian's packages:$missing"
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}
