"""Uses intersect.cu, as setup.py built it or else through `load`. The argument names the case."""

import os
import sys
import time

import torch
from torch.utils.cpp_extension import load

if os.path.exists("built.so"):
    torch.ops.load_library("built.so")
else:
    load("intersect", ["intersect.cu"], is_python_module=False)
ops = torch.ops.intersect
torch.manual_seed(0)


def determinants():
    ops.determinants(torch.randn(32, 3, device="cuda"), torch.randn(2, 3, device="cuda"))


def empty():
    x = torch.ones(32, device="cuda")
    # The allocator hands this one's memory out again.
    torch.zeros_like(x)
    ops.accumulate(x)


def given():
    steps = torch.arange(8, device="cuda") - 5.0
    ops.soften(steps / steps)


def training():
    """Each step has cuDNN's kernels, PyTorch's own, and the extension's on its pictures."""
    torch.backends.cudnn.deterministic = True
    nn = torch.nn
    layers = []
    for channels in [3] + [64] * 5:
        layers += [nn.Conv2d(channels, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU()]
    model = nn.Sequential(*layers, nn.Conv2d(64, 3, 1)).cuda()
    optimiser = torch.optim.Adam(model.parameters())

    def step():
        pictures = ops.soften(torch.randn(32, 3, 128, 128, device="cuda"))
        loss = (model(pictures) - pictures).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.item()

    for _ in range(20):
        step()
    start = time.perf_counter()
    losses = [step() for _ in range(50)]
    print("step", (time.perf_counter() - start) * 1000 / len(losses), "ms", file=sys.stderr)
    with torch.profiler.profile() as profile:
        step()
    print("loss", losses[-1].hex(), "profiled", any("soften(" in e.name for e in profile.events()))


globals()[sys.argv[1]]()
torch.cuda.synchronize()
