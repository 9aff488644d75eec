"""An emulated processor with the executable mapped, and no way out to the host."""

import ctypes
import struct
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

import unicorn
from unicorn import x86_const as x86
from unicorn.unicorn_py3.unicorn import Uc, UcError

from workbench.binary.image import Image

PAGE = 0x1000
MEGABYTE = 1 << 20
INSTRUCTION_LIMIT = 5_000_000
MODEL_CALL_LIMIT = 20_000
HALT = b"\xf4"
READ, WRITE, EXECUTE = unicorn.UC_PROT_READ, unicorn.UC_PROT_WRITE, unicorn.UC_PROT_EXEC
# Windows starts a thread with exceptions masked and the x87 rounding to 53 bits.
X87_CONTROL, SSE_CONTROL = 0x27F, 0x1F80
REGISTERS = {
    32: {"sp": x86.UC_X86_REG_ESP, "pc": x86.UC_X86_REG_EIP, "ax": x86.UC_X86_REG_EAX,
         "cx": x86.UC_X86_REG_ECX, "dx": x86.UC_X86_REG_EDX},
    64: {"sp": x86.UC_X86_REG_RSP, "pc": x86.UC_X86_REG_RIP, "ax": x86.UC_X86_REG_RAX,
         "cx": x86.UC_X86_REG_RCX, "dx": x86.UC_X86_REG_RDX, "r8": x86.UC_X86_REG_R8,
         "r9": x86.UC_X86_REG_R9},
}  # fmt: skip
XMM = {f"xmm{n}": x86.UC_X86_REG_XMM0 + n for n in range(4)}
ACCESS_VERBS = {
    unicorn.UC_MEM_READ_UNMAPPED: "reads",
    unicorn.UC_MEM_READ_PROT: "reads",
    unicorn.UC_MEM_WRITE_UNMAPPED: "writes",
    unicorn.UC_MEM_WRITE_PROT: "writes",
}
EXCEPTIONS = {0: "divides by zero, or overflows in a division", 3: "hits a breakpoint"}


class Fault(Exception):
    """The original did not return. The message completes "the original ..."."""

    slow = False


class Endless(Fault):
    slow = True


class Machine:
    """Each import is a halt instruction; `run` answers it from `models` and carries on."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.bits = image.bits
        mode = unicorn.UC_MODE_32 if image.bits == 32 else unicorn.UC_MODE_64
        self.cpu: Any = Uc(unicorn.UC_ARCH_X86, mode)
        self.write: Callable[[int, bytes], None] = self.cpu.mem_write
        self.models: dict[int, Callable[[], int]] = {}
        self.globals_written: list[tuple[int, int]] = []
        self.reached: set[int] = set()
        self._registers = REGISTERS[image.bits] | XMM
        self._block_hooks: dict[int, int] = {}
        self._stopped_by: str | None = None

        # Regions lie a megabyte or more apart, so that running off one is a fault.
        home = next(a for a in (0x60000000, 0x20000000) if not self._overlaps_image(a))
        self.stack_top = home + 2 * MEGABYTE
        self.arena = home + 4 * MEGABYTE
        self.heap = range(home + 16 * MEGABYTE, home + 32 * MEGABYTE)
        self.thread = home + 34 * MEGABYTE
        self.random_seed: int | None = None  # where `rand` keeps it, if the claim declares it
        self.nowhere = home + 48 * MEGABYTE
        self._code = self._next_code = home + 36 * MEGABYTE
        self._stubs = home + 38 * MEGABYTE
        self._heap_used = 0
        self.allocations: dict[int, int] = {}
        self.cpu.mem_map(self.stack_top - MEGABYTE, MEGABYTE, READ | WRITE)
        self.cpu.mem_map(self.heap.start, len(self.heap), READ | WRITE)
        self.cpu.mem_map(self._code, PAGE, READ | EXECUTE)
        self.imports = {self._stubs + 256 * n: i for n, i in enumerate(image.imports.values())}
        self._map_image()
        self._map_thread()
        self._guard()
        self._pristine = self.cpu.context_save()

    def _overlaps_image(self, home: int) -> bool:
        return self.image.base < home + 256 * MEGABYTE and home < self.image.end

    def _map_image(self) -> None:
        image = self.image
        first = image.base // PAGE
        rights = [READ] * (-(-(image.base + len(image.memory)) // PAGE) - first)
        for section in image.sections:
            granted = WRITE * section.writable | EXECUTE * section.executable
            end = section.address + section.size
            for page in range(section.address // PAGE, -(-end // PAGE)):
                rights[page - first] |= granted
        address = first * PAGE
        for granted, pages in groupby(rights):
            size = len(list(pages)) * PAGE
            self.cpu.mem_map(address, size, granted)
            if granted & WRITE:
                hook = unicorn.UC_HOOK_MEM_WRITE
                self.cpu.hook_add(hook, self._on_global_write, None, address, address + size - 1)
            address += size
        self.write(image.base, image.memory)
        # Unreadable, so that imported data is a fault and not a made-up value.
        size = (256 * len(self.imports) // PAGE + 1) * PAGE
        self.cpu.mem_map(self._stubs, size, EXECUTE)
        self.write(self._stubs, HALT * size)
        for stub, imported in self.imports.items():
            self.write(imported.address, stub.to_bytes(image.pointer_size, "little"))

    def _map_thread(self) -> None:
        """The thread block, which exception frames and stack probes read."""
        self.cpu.mem_map(self.thread, PAGE, READ | WRITE)
        words = (-1, self.stack_top, self.stack_top - MEGABYTE, 0, 0, 0, self.thread)
        self._thread_block = struct.pack("<7i" if self.bits == 32 else "<7q", *words)
        self.write(self.thread, self._thread_block)
        if self.bits == 64:
            self.cpu.reg_write(x86.UC_X86_REG_GS_BASE, self.thread)
            return
        table = self.thread + PAGE // 2
        flat = 0x00CF_9300_0000_FFFF
        based = flat | (self.thread & 0xFFFFFF) << 16 | self.thread >> 24 << 56
        self.write(table, struct.pack("<3Q", 0, flat, based))
        self.cpu.reg_write(x86.UC_X86_REG_GDTR, (0, table, 23, 0))
        for segment in (x86.UC_X86_REG_SS, x86.UC_X86_REG_DS, x86.UC_X86_REG_ES):
            self.cpu.reg_write(segment, 8)
        self.cpu.reg_write(x86.UC_X86_REG_FS, 16)

    def _guard(self) -> None:
        """Unicorn would skip these instructions in silence, or answer with the host's clock."""

        def refuse(reason: str) -> Callable[..., int]:
            return lambda *_: self._stop(reason)

        self.cpu.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._on_bad_access)
        self.cpu.hook_add(unicorn.UC_HOOK_INTR, self._on_interrupt)
        for instruction, reason in (
            (x86.UC_X86_INS_SYSCALL, "makes a system call"),
            (x86.UC_X86_INS_SYSENTER, "makes a system call"),
            (x86.UC_X86_INS_IN, "reads a hardware port"),
            (x86.UC_X86_INS_OUT, "writes a hardware port"),
        ):
            self.cpu.hook_add(unicorn.UC_HOOK_INSN, refuse(reason), aux1=instruction)
        # The library has these two hooks, but its Python binding does not list them.
        prototype = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
        for instruction in (x86.UC_X86_INS_RDTSC, x86.UC_X86_INS_RDTSCP):
            callback = prototype(refuse("reads the processor's clock"))
            self.cpu._Uc__do_hook_add(
                unicorn.UC_HOOK_INSN, callback, 1, 0, ctypes.c_int(instruction)
            )

    def _stop(self, reason: str) -> int:
        self._stopped_by = self._stopped_by or reason
        self.cpu.emu_stop()
        return 1

    def _on_interrupt(self, _cpu: object, number: int, _data: object) -> None:
        self._stop(EXCEPTIONS.get(number, f"raises interrupt {number:#x}"))

    def _on_bad_access(self, _cpu: object, access: int, address: int, *_: object) -> bool:
        verb = ACCESS_VERBS.get(access, "jumps to")
        if imported := self.imports.get(address & ~255):
            self._stop(f"{verb} the imported data {imported.name}, which is not modelled")
        elif self.stack_top - 2 * MEGABYTE <= address < self.stack_top - MEGABYTE:
            self._stop("overflows the stack")
        else:
            self._stop(f"faults: it {verb} {address:#x}")
        return False

    def _on_global_write(self, _cpu: object, _kind: int, address: int, size: int, *_: int) -> None:
        self.globals_written.append((address, size))

    def watch_blocks(self, starts: Iterable[int]) -> None:
        def on_block(_cpu: object, address: int, *_: object) -> None:
            self.reached.add(address)

        for start in starts:
            hook = self.cpu.hook_add(unicorn.UC_HOOK_CODE, on_block, None, start, start)
            self._block_hooks[start] = hook

    def found_new_blocks(self) -> bool:
        """Also drops their hooks: a call into Python costs more than a small function does."""
        fresh = self.reached & self._block_hooks.keys() if self._block_hooks else ()
        for start in fresh:
            self.cpu.hook_del(self._block_hooks.pop(start))
        return bool(fresh)

    def map_arena(self, size: int) -> None:
        self.cpu.mem_map(self.arena, (size // PAGE + 1) * PAGE, READ | WRITE)

    def add_code(self, code: bytes) -> int:
        address = self._next_code
        self.write(address, code)
        self._next_code += len(code)
        return address

    def get(self, register: str) -> int:
        return int(self.cpu.reg_read(self._registers[register]))

    def set(self, register: str, value: int) -> None:
        self.cpu.reg_write(self._registers[register], value)

    def read(self, address: int, size: int) -> bytes:
        if size > len(self.heap):
            raise Fault(f"faults: it uses {size:,} bytes at {address:#x}")
        if imported := self.imports.get(address & ~255):
            raise Fault(f"reads the imported data {imported.name}, which is not modelled")
        try:
            return bytes(self.cpu.mem_read(address, size))
        except UcError:
            raise Fault(f"faults: it points at {address:#x}, where there is no memory") from None

    def read_text(self, address: int, width: int = 1, limit: int = MEGABYTE) -> bytes:
        """Up to the first zero character, and at most `limit` bytes."""
        text = b""
        while len(text) < limit:
            start = address + len(text)
            searched = len(text) - len(text) % width
            text += self.read(start, min(limit - len(text), 256 - start % 256))
            end = text.find(bytes(width), searched)
            while end > 0 and end % width:
                end = text.find(bytes(width), end + 1)
            if end >= 0:
                return text[:end]
        return text

    def store(self, address: int, data: bytes) -> None:
        """A write on the original's behalf, held to the same rights and watched like its own."""
        if not data:
            return
        self.read(address, len(data))
        if self.image.base <= address < self.image.end:
            section = self.image.section_at(address)
            if not section or not section.writable:
                raise Fault(f"faults: it writes {address:#x}")
            self.globals_written.append((address, len(data)))
        self.write(address, data)

    def allocate(self, size: int) -> int:
        address = self.heap.start + self._heap_used
        if address + size >= self.heap.stop:
            raise Fault(f"allocates more than {len(self.heap) // MEGABYTE} MB")
        self._heap_used += (size + 31) & ~15
        self.allocations[address] = size
        self.write(address, b"\xcd" * size)
        return address

    def run(self, start: int, finished: int) -> None:
        """Run until the halt instruction that ends at `finished`."""
        if self._heap_used:
            self._heap_used = 0
            self.allocations.clear()
        try:
            for _ in range(MODEL_CALL_LIMIT):
                stop = self.run_to_halt(start)
                if stop == finished:
                    return
                start = self._answer(stop - len(HALT))
            raise Endless(f"does not return within {MODEL_CALL_LIMIT:,} calls of imports")
        except Fault:
            self.cpu.context_restore(self._pristine)
            self.write(self.thread, self._thread_block)
            raise

    def run_to_halt(self, start: int) -> int:
        self._stopped_by = None
        try:
            self.cpu.emu_start(start, self.nowhere, 0, INSTRUCTION_LIMIT)
        except UcError as error:
            known = error.errno == unicorn.UC_ERR_INSN_INVALID
            cause = "uses an instruction that the emulator lacks" if known else f"faults: {error}"
            self._stopped_by = self._stopped_by or cause
        stop = self.get("pc")
        if self._stopped_by:
            where = f" (at {stop:#x})" if self.image.is_code(stop) else ""
            raise Fault(self._stopped_by + where)
        return stop

    def _answer(self, address: int) -> int:
        if model := self.models.get(address):
            return model()
        if imported := self.imports.get(address):
            call = f"calls {imported.name} of {imported.dll}"
            raise Fault(f"{call}, which is not modelled: add it to the claim's `models`")
        raise Endless(f"does not return within {INSTRUCTION_LIMIT:,} instructions")
