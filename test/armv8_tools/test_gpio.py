import pytest
from support.armv8 import run

from armv8_tools.assembler import assemble
from armv8_tools.emulator import Emulator, Fault, Machine
from armv8_tools.pi import waveform
from armv8_tools.pi.blinker import Probe, blink_source
from armv8_tools.pi.boards import BOARDS
from armv8_tools.pi.gpio import Gpio

BASE = 0x3F200000


@pytest.fixture
def gpio():
    return Gpio(BOARDS["pi3"])


def test_only_outputs_follow_set_and_clear(gpio):
    gpio.store(BASE + 0x10, 4, 0b100_001)  # GPIO40 is an output, and GPIO41 has another function.
    gpio.store(BASE + 0x20, 4, 0b11 << 8)
    assert (gpio.load(BASE + 0x34, 4), gpio.load(BASE + 0x38, 4)) == (0, 1 << 8)
    gpio.store(BASE + 0x2C, 4, 1 << 8)
    assert (gpio.load(BASE + 0x38, 4), gpio.load(BASE + 0x10, 4)) == (0, 0b100_001)
    assert list(gpio.warnings()) == [
        "the program wrote to GPIO41 but never made it an output; set bits 5:3 of GPFSEL4 to 001"
    ]


def test_a_level_may_be_set_before_the_pin_is_an_output(gpio):
    gpio.store(BASE + 0x1C, 4, 1)
    assert gpio.levels == 0
    gpio.store(BASE, 4, 0b001)
    assert (gpio.levels, list(gpio.warnings())) == (1, [])


def test_other_registers_are_reported(gpio):
    assert run(f"mov x0, #{BASE}\nstr w0, [x0, #0x94]\nldr w0, [x0, #0x94]", gpio).registers[0] == 0
    assert "+0x94 is not modelled" in next(gpio.warnings())


@pytest.mark.parametrize(
    ("access", "reason"), [("str x1, [x0]", "use a w register"), ("ldr w1, [x0, #2]", "aligned")]
)
def test_registers_take_only_aligned_words(gpio, access, reason):
    with pytest.raises(Fault, match=reason):
        run(f"mov x0, #{BASE}\n{access}", gpio)


@pytest.mark.parametrize("name", BOARDS)
def test_blink_program_drives_any_pin_from_any_address_and_spares_the_others(name):
    board = BOARDS[name]
    for pin in range(board.pins):
        gpio = Gpio(board)
        select = board.gpio_address + 4 * (pin // 10)
        gpio.store(select, 4, 0o6666666666)
        before = gpio.load(select, 4)
        image = assemble(blink_source(board, pin, delay=10)).image
        emulator = Emulator(Machine(image, 0x1004 * pin, gpio))
        probe = Probe(emulator, gpio, watched=-1, wanted=4)
        emulator.run(1000)
        assert probe.edges == {pin: [8, 33, 58, 83]}
        assert gpio.load(select, 4) ^ before == 0b111 << 3 * (pin % 10)


def test_timing_counts_whole_cycles_only():
    assert waveform.measure([10, 20, 50, 60, 90, 129]) == (40, 0.25)
    assert waveform.measure([10, 20]) is None


def test_picture():
    assert waveform.describe(4, [0, 11, 44, 55], end=66, rate=1000).split("\n") == [
        "          __________                                  __________",
        "GPIO4   _|          |________________________________|          |___________",
        "        0                                                          66.000 ms",
        "Period      44.000 ms (22.727 Hz), 44 instructions",
        "Duty cycle  25.0%",
    ]
