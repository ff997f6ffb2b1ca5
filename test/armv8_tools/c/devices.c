// System registers, the mailbox, both timers and serial input.
#include "pi.h"

#define SYSTEM(name) ({ uint64_t value; __asm__ volatile("mrs %0, " #name : "=r"(value)); value; })

static uint64_t microseconds(void) {
    uint32_t high, low;
    do {
        high = REGISTER(0x3008);
        low = REGISTER(0x3004);
    } while (high != REGISTER(0x3008));
    return (uint64_t)high << 32 | low;
}

static void test(void) {
    print("%x %x %x\n", SYSTEM(CurrentEL), SYSTEM(mpidr_el1), SYSTEM(midr_el1));
    __asm__ volatile("msr daifclr, #1");
    print("%x %x %x\n", SYSTEM(daif), SYSTEM(spsel), SYSTEM(sctlr_el1));

    static const uint32_t questions[][2] = {
        {0x30002, 2}, {0x30002, 4}, {0x10002, 0}, {0x10005, 0}, {0x12345, 7},
    };
    for (int i = 0; i < 5; i++) {
        int answered = ask_firmware(questions[i][0], questions[i][1], 0);
        print("%d %d %d %d\n", answered, message[4], message[5], message[6]);
    }

    // Each clock times a wait of 10 ms on the other. QEMU may take longer, but never less.
    uint64_t frequency = SYSTEM(cntfrq_el0), ticks = SYSTEM(cntpct_el0), start = microseconds();
    while (microseconds() - start < 10000) {}
    print("%d\n", SYSTEM(cntpct_el0) - ticks >= frequency / 101);
    start = microseconds();
    ticks = SYSTEM(cntvct_el0);
    while (SYSTEM(cntvct_el0) - ticks < frequency / 100) {}
    print("%d\n", microseconds() - start >= 9900);

    print("ready\n");
    for (char c = get(); c != '\n'; c = get()) print("<%c>", c);
    put('\n');
}
