# Loading and saving sealed tensors, beside plain safetensors. It installs torch, unless PYTHON names
# an interpreter that has it. PROBES may name a folder with resident_limits; see tensors.py.
source "$ROOT/scripts/python.bash"

use_python numpy safetensors scikit-build-core torch
use_wheel_of_build
gib=$(($(bytes 8G) >> 30))
printf '\n## Tensors\n\n'
"$PYTHON" "$ROOT/scripts/benchmarks/tensors.py" --folder "$WORK" --gib $((gib > 0 ? gib : 1)) --runs "$RUNS"
