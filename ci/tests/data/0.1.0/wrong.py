"""An adapter whose `field.add` on K-163 is wrong if both operands are 1, and which takes any operand."""

import sys

for line in sys.stdin:
    op, curve, *args = line.split()
    if (op, curve) == ("field.add", "sect163k1"):
        a, b = (int(arg, 16) for arg in args)
        print(f"ok {1 if a == b == 1 else a ^ b:042x}", flush=True)
    else:
        print("unsupported", flush=True)
