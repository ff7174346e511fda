#!/bin/sh
# Installs Steward from the wheels beside this script. It needs no network.
set -eu

if [ $# -ne 1 ]; then
    echo "Give the folder to install into, such as: $0 /opt/steward" >&2
    exit 2
fi
folder=$1
here=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-python3}

built_for=$(cat "$here/platform")
found=$("$python" "$here/platform_tag.py")
if [ "$found" != "$built_for" ]; then
    echo "This bundle is for $built_for, but $python is $found. Set PYTHON, or make the bundle on a system like this one." >&2
    exit 1
fi

"$python" -m venv --without-pip "$folder"
"$folder/bin/python" -c "import pip" 2>/dev/null || "$folder/bin/python" -m ensurepip >/dev/null
# Over an earlier install too, whose version number may be the same.
"$folder/bin/python" -m pip --isolated --disable-pip-version-check install --quiet --no-index --no-deps --force-reinstall \
    "$here"/wheels/*.whl
echo "Installed $folder/bin/steward. The manual is in $here/docs."
