"""Everyday inputs: a C++ program recorded in each of the usual ways, and a compiler."""

from workshop import FRAME_POINTERS, WORKLOADS, Workshop


def ten_samples(shop: Workshop) -> None:
    """Two threads of 50 ms each, at any scale: reading it is all start-up."""
    shop.record("-c 9000000", shop.compile("containers.cc"), "0.05")


def ten_kernel_samples(shop: Workshop) -> None:
    """The same with stacks, and with the kernel's symbols to read."""
    shop.record("-c 5000000 -g", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=20")


def flat(shop: Workshop) -> None:
    shop.record("-F 50000", shop.compile("containers.cc"), 5 * shop.scale)


def frame_pointers(shop: Workshop) -> None:
    shop.record("-F 20000 -g", shop.compile("containers.cc"), 3 * shop.scale)


def compressed(shop: Workshop) -> None:
    shop.record("-F 20000 -g -z", shop.compile("containers.cc"), 3 * shop.scale)


def stack_dumps(shop: Workshop) -> None:
    shop.record("-F 2000 --call-graph dwarf", shop.compile("containers.cc"), 3 * shop.scale)


def compile_loop(shop: Workshop) -> list[str]:
    command = f'g++ {FRAME_POINTERS} "$0" -o compiled'
    return ["sh", "-ec", "\n".join([command] * shop.scale), str(WORKLOADS / "containers.cc")]


def compiler(shop: Workshop) -> None:
    shop.record("-F 10000 -g", *compile_loop(shop))
