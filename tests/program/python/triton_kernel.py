import torch
import triton
import triton.language as tl


@triton.jit
def normalise(x, out, size: tl.constexpr):
    at = tl.arange(0, size)
    values = tl.load(x + at)
    tl.store(out + at, values / tl.sum(values))  # the division


x = torch.zeros(128, device="cuda")
normalise[(1,)](x, torch.empty_like(x), 128)
torch.cuda.synchronize()
