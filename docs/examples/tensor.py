"""Seal a model's weights, then load them whole and as one rank's share of rows.

Usage: gpucrypt keygen -out key.txt; python3 tensor.py key.txt "$(gpucrypt keygen -y key.txt)"
"""

import sys
import tempfile
from pathlib import Path

import torch

import gpucrypt.torch


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    identity, recipient = sys.argv[1:]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    state = torch.nn.Linear(1024, 4096, device=device).state_dict()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.safetensors.age")
        gpucrypt.torch.save_file(state, path, recipients=recipient)
        loaded = gpucrypt.torch.load_file(path, device, identities=identity)
        with gpucrypt.safe_open(path, "pt", device, identities=identity) as file:
            rows = file.get_slice("weight")[1024:2048]  # reads a quarter of the file

    whole = all(torch.equal(loaded[name], tensor) for name, tensor in state.items())
    if not whole or not torch.equal(rows, state["weight"][1024:2048]):
        sys.exit("the loaded tensors differ from the saved ones")
    print(f"{len(loaded)} tensors were sealed, loaded and verified on {device}")


if __name__ == "__main__":
    main()
