# The three Python environments of scripts/test. Source it after common.sh. No Python is downloaded.
#
#   .venv          the linters, and a pytest to run by hand
#   .venv/newest   the newest Python on this machine, with the newest dependencies
#   .venv/lowest   the oldest supported Python on this machine, with the lowest that pyproject.toml allows

uv() {
    .venv/bin/uv --quiet --system-certs --no-python-downloads "$@"
}

# Print the path of the newest (max) or the oldest (min) supported Python, at its latest patch release here.
find_python() (
    # pyenv keeps all but one of its versions off PATH.
    if command -v pyenv >/dev/null; then
        for folder in "$(pyenv root)"/versions/*/bin; do PATH="$folder:$PATH"; done
    fi
    # uv lists the newest first.
    uv python list --only-installed --output-format json 'cpython>=3.11' | .venv/bin/python -c '
import json, sys
released = [each for each in json.load(sys.stdin) if each["version"].replace(".", "").isdecimal()]
usual = [each for each in released if each["variant"] == "default"]
choose = {"max": max, "min": min}[sys.argv[1]]
print(choose(usual, key=lambda each: each["version_parts"]["minor"])["path"])
' "$1"
)

# Install the package, its extras and the test group into environment $1. Other arguments go to uv.
install_test_group() {
    environment=$1
    shift
    uv pip install --python "$environment" --editable . --requirements pyproject.toml --all-extras --group test "$@"
}

# Build all three, unless pyproject.toml is as it was last time.
install_test_environments() {
    stamp=.venv/installed-environments.toml
    cmp -s pyproject.toml "$stamp" && return
    echo "Installing the Python packages for the tests into .venv"
    make_venv
    # Dependency groups arrived in pip 25.1.
    .venv/bin/python -m pip install -qq "pip>=25.1"
    .venv/bin/python -m pip install -qq --group installer
    install_test_group .venv --group lint

    newest=$(find_python max)
    uv venv --clear --python "$newest" .venv/newest
    install_test_group .venv/newest

    oldest=$(find_python min)
    uv venv --clear --python "$oldest" .venv/lowest
    uv pip compile pyproject.toml --python .venv/lowest --all-extras --resolution lowest-direct --no-deps \
        --output-file .venv/lowest/bounds.txt
    install_test_group .venv/lowest --constraints .venv/lowest/bounds.txt
    cp pyproject.toml "$stamp"
}
