#!/bin/sh
# Installs Steward from the wheels beside this script. It needs no network.
set -eu

folder=${1:?"Give the folder to install into, such as: ./install.sh /opt/steward"}
here=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-python3}

built_for=$(cat "$here/platform")
found=$("$python" "$here/platform_tag.py")
if [ "$found" != "$built_for" ]; then
    echo "This bundle is for $built_for, but $python is $found. Set PYTHON, or make the bundle on a system like this one." >&2
    exit 1
fi

"$python" -m venv "$folder"
# Over an earlier install too, whose version number may be the same.
"$folder/bin/python" -m pip --isolated --disable-pip-version-check install --quiet --no-index --force-reinstall \
    "$here"/wheels/*.whl
echo "Installed $folder/bin/steward. The manual is in $here/docs."
